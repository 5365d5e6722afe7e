VERSION 1.0 CLASS
BEGIN
  MultiUse = -1  'True
END
Attribute VB_Name = "ClserveStrip"
Attribute VB_GlobalNameSpace = False
Attribute VB_Creatable = False
Attribute VB_PredeclaredId = False
Attribute VB_Exposed = False
' Some rows of one column, read from Excel in one go and handed out once each, in runs: of constants, of one formula
' filled down, or of a block that an array formula or a spill fills.
Option Explicit
Option Compare Binary

Private Const NO_SUCH_MEMBER As Long = 438

Private Enum CellState
    EmptyOrTaken
    HoldsConstant
    HoldsFormula
    InBlock
End Enum

' The latest run. It has a formula in R1C1 notation, or a block, or neither.
Public RunTop As Long
Public RunBottom As Long
Public RunFormula As String
Public RunBlock As Object
' Whether this Excel is one that shows no @.
Public HidesIntersections As Boolean

Private mArea As Object
Private mValues As Variant
Private mFormulas As Variant
Private mStates() As Long
' Rows of the sheet above the strip.
Private mAbove As Long
Private mLeftToTake As Long

Public Sub Fill(ByVal area As Object)
    Dim i As Long, mayHaveBlocks As Boolean
    Set mArea = area
    mAbove = area.Row - 1
    mValues = AsGrid(area.Value2)
    ReDim mStates(1 To UBound(mValues, 1))
    If area.Worksheet.ProtectContents Then
        If Possibly(area.HasFormula) And Possibly(area.FormulaHidden) Then
            ClserveErrors.RaiseClserve "bad_formula", "The sheet " & area.Worksheet.Name & " is protected and " & _
                "hides its formulas. Unprotect it."
        End If
    End If
    mFormulas = AsGrid(FormulasOf(area))
    mayHaveBlocks = Possibly(area.HasArray) Or Spills(area)
    For i = 1 To UBound(mStates)
        If Left$(mFormulas(i, 1), 1) = "=" Then
            mStates(i) = HoldsFormula
            If VarType(mValues(i, 1)) = vbString Then
                ' Text that starts with "=" looks the same from here.
                If Left$(mValues(i, 1), 1) = "=" Then
                    If Not area.Cells(i, 1).HasFormula Then mStates(i) = HoldsConstant
                End If
            End If
        ElseIf Not IsEmpty(mValues(i, 1)) Then
            mStates(i) = HoldsConstant
        End If
        If mStates(i) <> EmptyOrTaken Then
            mLeftToTake = mLeftToTake + 1
            If mayHaveBlocks Then
                If Not BlockAt(i) Is Nothing Then mStates(i) = InBlock
            End If
        End If
    Next i
End Sub

' Takes the first run that is left between these rows of the sheet. A formula's run may go beyond them, which ends a
' chain of thousands of rows, each referring to the one above, in one step.
Public Function TakeRun(ByVal fromRow As Long, ByVal toRow As Long) As Boolean
    Dim first As Long, last As Long, limit As Long, i As Long
    If mLeftToTake = 0 Then Exit Function
    limit = IIf(toRow - mAbove < UBound(mStates), toRow - mAbove, UBound(mStates))
    For first = IIf(fromRow > mAbove, fromRow - mAbove, 1) To limit
        If mStates(first) <> EmptyOrTaken Then Exit For
    Next first
    If first > limit Then Exit Function

    last = first
    RunFormula = ""
    Set RunBlock = Nothing
    If mStates(first) = HoldsConstant Then
        Do While last < limit
            If mStates(last + 1) <> HoldsConstant Then Exit Do
            last = last + 1
        Loop
    ElseIf mStates(first) = HoldsFormula Then
        RunFormula = mFormulas(first, 1)
        Do While Continues(first - 1)
            first = first - 1
        Loop
        Do While Continues(last + 1)
            last = last + 1
        Loop
    Else
        Set RunBlock = BlockAt(first)
        last = RunBlock.Row + RunBlock.Rows.Count - 1 - mAbove
        If last > UBound(mStates) Then last = UBound(mStates)
    End If
    For i = first To last
        If mStates(i) <> EmptyOrTaken Then mLeftToTake = mLeftToTake - 1
        mStates(i) = EmptyOrTaken
    Next i
    RunTop = mAbove + first
    RunBottom = mAbove + last
    TakeRun = True
End Function

' What Excel shows in these rows of the sheet.
Public Function ValuesJson(ByVal top As Long, ByVal bottom As Long) As String
    Dim items() As String, row As Long
    ReDim items(top To bottom)
    For row = top To bottom
        items(row) = ClserveCellJson.CellJson(mValues(row - mAbove, 1))
    Next row
    If top = bottom Then ValuesJson = items(top) Else ValuesJson = "[" & Join(items, ",") & "]"
End Function

' Formula2 shows with an @ where a range stands for one of its cells. Excel 2019 and earlier have only Formula.
Public Function FormulasOf(ByVal area As Object) As Variant
    On Error GoTo Failed
    FormulasOf = area.Formula2R1C1
    Exit Function
Failed:
    If Err.Number <> NO_SUCH_MEMBER Then ClserveErrors.RaiseCaught ClserveErrors.CaughtError()
    Err.Clear
    HidesIntersections = True
    FormulasOf = area.FormulaR1C1
End Function

Private Function Continues(ByVal i As Long) As Boolean
    If i < 1 Or i > UBound(mStates) Then Exit Function
    If mStates(i) = HoldsFormula Then Continues = (mFormulas(i, 1) = RunFormula)
End Function

Private Function BlockAt(ByVal i As Long) As Object
    Dim cell As Object
    Set cell = mArea.Cells(i, 1)
    If Spills(cell) Then
        Set BlockAt = cell.SpillParent.SpillingToRange
    ElseIf cell.HasArray Then
        Set BlockAt = cell.CurrentArray
    End If
End Function

Public Function Spills(ByVal area As Object) As Boolean
    On Error GoTo Failed
    Spills = Possibly(area.HasSpill)
    Exit Function
Failed:
    If Err.Number <> NO_SUCH_MEMBER Then ClserveErrors.RaiseCaught ClserveErrors.CaughtError()
    Err.Clear
End Function

' Excel answers Null where the cells differ.
Private Function Possibly(ByVal answer As Variant) As Boolean
    If IsNull(answer) Then Possibly = True Else Possibly = answer
End Function

Private Function AsGrid(ByVal content As Variant) As Variant
    Dim grid(1 To 1, 1 To 1) As Variant
    If IsArray(content) Then
        AsGrid = content
    Else
        grid(1, 1) = content
        AsGrid = grid
    End If
End Function
