Attribute VB_Name = "ClserveTokens"
' Cuts a formula in R1C1 notation into tokens. In that notation a formula that is filled down has one text, and it is
' in English whatever the locale. A token is Array(kind, text, brackets).
Option Explicit
Option Compare Binary
Option Private Module

Public Enum ClserveToken
    clserveLiteral      ' A number, text in quotes, or an error value.
    clserveSymbol       ' One character.
    clserveSheet        ' What stands before "!", without its quotes.
    clserveCells        ' R1C1, R[-1]C:RC, R2:R3, C4 or R1C1#.
    clserveCall         ' A function's name. Its "(" is taken with it.
    clserveColumns      ' A table's name, which may be "", and what stands in the brackets after it.
    clserveWord
End Enum

Private mText As String
Private mAt As Long

Public Function FormulaTokens(ByVal formula As String) As Collection
    Dim tokens As Collection, letter As String, start As Long
    Set tokens = New Collection
    mText = formula
    mAt = 2
    Do While mAt <= Len(mText)
        letter = Mid$(mText, mAt, 1)
        start = mAt
        If letter = """" Then
            SkipQuoted
            tokens.Add Array(clserveLiteral, Since(start))
        ElseIf letter = "'" Then
            SkipQuoted
            tokens.Add Array(clserveSheet, Replace(Mid$(mText, start + 1, mAt - start - 2), "''", "'"))
            mAt = mAt + 1
        ElseIf letter Like "[0-9.]" Then
            SkipWhile "[0-9.]"
            If Mid$(mText, mAt, 2) Like "E[+-]" Then mAt = mAt + 2
            SkipWhile "[0-9E]"
            tokens.Add Array(clserveLiteral, Since(start))
        ElseIf Mid$(mText, mAt, 2) Like "[#][A-Z]" Then
            tokens.Add Array(clserveLiteral, ReadError())
        ElseIf SkipCells() Then
            tokens.Add Array(clserveCells, Since(start))
        ElseIf letter = "[" Or IsWordLetter(letter) Then
            tokens.Add ReadNamed()
        Else
            mAt = mAt + 1
            tokens.Add Array(clserveSymbol, letter)
        End If
    Loop
    Set FormulaTokens = tokens
End Function

Private Function ReadNamed() As Variant
    Dim start As Long, word As String, afterWord As Long
    start = mAt
    SkipWord
    word = Since(start)
    afterWord = mAt
    Select Case Mid$(mText, mAt, 1)
        Case "("
            mAt = mAt + 1
            ReadNamed = Array(clserveCall, word)
            Exit Function
        Case "["
            SkipBrackets
            If Not IsWordLetter(Mid$(mText, mAt, 1)) And Mid$(mText, mAt, 1) <> "!" Then
                ReadNamed = Array(clserveColumns, word, Mid$(mText, afterWord + 1, mAt - afterWord - 2))
                Exit Function
            End If
            ' [Book.xlsx]Sheet!
            SkipWord
            afterWord = mAt
        Case ":"
            ' First:Last!
            mAt = mAt + 1
            SkipWord
    End Select
    If Mid$(mText, mAt, 1) = "!" Then
        ReadNamed = Array(clserveSheet, Since(start))
        mAt = mAt + 1
    Else
        mAt = afterWord
        ReadNamed = Array(clserveWord, Since(start))
    End If
End Function

Private Function ReadError() As String
    Dim start As Long
    start = mAt
    mAt = mAt + 1
    If Mid$(mText, mAt, 3) = "N/A" Then
        mAt = mAt + 3
    Else
        SkipWhile "[A-Z0-9/_]"
        If Mid$(mText, mAt, 1) Like "[?!]" Then mAt = mAt + 1
    End If
    ReadError = Since(start)
    ' The cells of a deleted sheet are #REF!R1C1.
    If ReadError = "#REF!" Then SkipCells
End Function

Private Function SkipCells() As Boolean
    Dim form As String, afterFirst As Long
    form = SkipCorner()
    If form = "" Then Exit Function
    afterFirst = mAt
    If Mid$(mText, mAt, 1) = "#" Then
        mAt = mAt + 1
    ElseIf Mid$(mText, mAt, 1) = ":" Then
        mAt = mAt + 1
        If SkipCorner() <> form Then mAt = afterFirst
    End If
    SkipCells = True
End Function

' Gives "RC", "R" or "C", or else "" without moving.
Private Function SkipCorner() As String
    Dim start As Long, form As String
    start = mAt
    form = SkipAxis("R")
    form = form & SkipAxis("C")
    If form = "" Then Exit Function
    If IsWordLetter(Mid$(mText, mAt, 1)) Then mAt = start Else SkipCorner = form
End Function

Private Function SkipAxis(ByVal axis As String) As String
    If Mid$(mText, mAt, 1) <> axis Then Exit Function
    mAt = mAt + 1
    If Mid$(mText, mAt, 1) = "[" Then SkipBrackets
    SkipWhile "[0-9]"
    SkipAxis = axis
End Function

' A doubled quote stands for one.
Private Sub SkipQuoted()
    Dim quote As String
    quote = Mid$(mText, mAt, 1)
    Do
        mAt = InStr(mAt + 1, mText & quote, quote) + 1
    Loop While Mid$(mText, mAt, 1) = quote
End Sub

' An apostrophe takes the meaning from the character after it.
Private Sub SkipBrackets()
    Dim depth As Long
    Do
        Select Case Mid$(mText, mAt, 1)
            Case "[": depth = depth + 1
            Case "]": depth = depth - 1
            Case "'": mAt = mAt + 1
        End Select
        mAt = mAt + 1
    Loop While depth > 0 And mAt <= Len(mText)
End Sub

Private Sub SkipWord()
    Do While IsWordLetter(Mid$(mText, mAt, 1))
        mAt = mAt + 1
    Loop
End Sub

Private Sub SkipWhile(ByVal pattern As String)
    Do While Mid$(mText, mAt, 1) Like pattern
        mAt = mAt + 1
    Loop
End Sub

Private Function IsWordLetter(ByVal letter As String) As Boolean
    IsWordLetter = (letter Like "[A-Za-z0-9_.\?]" Or letter > "~")
End Function

Private Function Since(ByVal start As Long) As String
    Since = Mid$(mText, start, mAt - start)
End Function
