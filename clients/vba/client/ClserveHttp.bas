Attribute VB_Name = "ClserveHttp"
' Finds the service and exchanges requests with it.
Option Explicit
Option Private Module

' The length of one long poll, which is how long Excel goes without handling its messages during a wait.
Public Const CLSERVE_POLL As String = "0.1"

Private Const DEFAULT_URL As String = "http://127.0.0.1:8593"
Private Const CONNECT_MS As Long = 5000
' Only a build or a large transfer takes long. A job is awaited in short polls.
Private Const TRANSFER_MS As Long = 600000
' While the service has no room, a request is resent so often, for so long. The first is the service's Retry-After,
' which a caller's own transport need not be able to read.
Private Const RESEND_SECONDS As Double = 1
Private Const ROOM_SECONDS As Double = 60
Private Const QUEUE_FULL As Long = 429
Private Const SECONDS_PER_DAY As Double = 86400
Private Const NO_PROXY As Long = 1
' WinHTTP's errors 12029 and 12007, after which nothing has reached the service.
Private Const CANNOT_CONNECT As Long = -2147012867
Private Const NAME_NOT_RESOLVED As Long = -2147012889

Private mHttp As Object
Private mChosenUrl As String
Private mChosenToken As String
Private mUrl As String
Private mToken As String
Private mSession As String
Private mSerial As Long

Public Sub HttpConnect(ByVal url As String, ByVal token As String)
    mChosenUrl = url
    mChosenToken = token
    Locate
End Sub

Public Sub HttpUse(ByVal transport As Object)
    Set mHttp = transport
End Sub

Public Function HttpAddress() As String
    If mUrl = "" Then Locate
    HttpAddress = mUrl
End Function

' A body is JSON text or a Byte array. Pass repeatable where running the request twice does no harm.
Public Function HttpJson(ByVal verb As String, ByVal path As String, Optional ByRef body As Variant = "", _
                         Optional ByVal repeatable As Boolean = True, _
                         Optional ByVal waitsForRoom As Boolean = True) As Collection
    Dim status As Long, began As Double
    began = Timer
    Do
        status = Exchange(verb, path, body, repeatable)
        If status <> QUEUE_FULL Or Not waitsForRoom Then Exit Do
        ' Nothing could interrupt a worksheet function, and each cell would wait in turn.
        If SecondsSince(began) >= ROOM_SECONDS Or ClserveErrors.InWorksheetFunction() Then Exit Do
        Pause
    Loop
    If status >= 300 Then RaiseRefusal
    Set HttpJson = ClserveJson.JsonRead(mHttp.ResponseText)
End Function

' An empty Collection for what the service has forgotten.
Public Function HttpJsonIfFound(ByVal path As String) As Collection
    Select Case Exchange("GET", path, "", True)
        Case Is < 300: Set HttpJsonIfFound = ClserveJson.JsonRead(mHttp.ResponseText)
        Case 404: Set HttpJsonIfFound = New Collection
        Case Else: RaiseRefusal
    End Select
End Function

' False while a job has yet to write the buffer.
Public Function HttpDownload(ByVal path As String, ByRef bytes As Variant) As Boolean
    If Exchange("GET", path, "", True) < 300 Then
        bytes = mHttp.ResponseBody
        HttpDownload = True
    ElseIf InStr(mHttp.ResponseText, """buffer_busy""") = 0 Then
        RaiseRefusal
    End If
End Function

' Raises nothing, so as not to hide the error being tidied up after. What stays behind expires in the service.
Public Sub HttpDelete(ByVal path As String)
    On Error Resume Next
    Exchange "DELETE", path, "", True
    Err.Clear
End Sub

' Differs between calls and between Excel processes. Rnd would disturb the caller's own random sequence.
Public Function ClserveUniqueName() As String
    Dim anchor As Collection
    If mSession = "" Then
        Set anchor = New Collection
        mSession = Hex$(CLng(Date)) & "-" & Hex$(CLng(Timer * 1000#)) & "-" & Hex$(ObjPtr(anchor))
    End If
    mSerial = (mSerial + 1) Mod 2000000000
    ClserveUniqueName = mSession & "-" & Hex$(mSerial)
End Function

' Since a reading of Timer, which starts again at midnight.
Private Function SecondsSince(ByVal began As Double) As Double
    Dim elapsed As Double
    elapsed = Timer - began
    SecondsSince = IIf(elapsed < 0, elapsed + SECONDS_PER_DAY, elapsed)
End Function

' Esc raises its error.
Private Sub Pause()
    Dim began As Double, escMode As Long, caught As Variant
    began = Timer
    escMode = ClserveErrors.SwapEscMode(CLSERVE_ESC_IGNORED)
    On Error GoTo Finish
    ClserveErrors.SwapEscMode CLSERVE_ESC_RAISES
    Do While SecondsSince(began) < RESEND_SECONDS
        ClserveErrors.LetExcelRun
    Loop
Finish:
    caught = ClserveErrors.CaughtError()
    ClserveErrors.SwapEscMode escMode
    ClserveErrors.RaiseCaught caught
End Sub

' Gives the status. The service may have restarted elsewhere, so a failure looks for it again. A request goes out a
' second time only where the first cannot have run, or is repeatable.
Private Function Exchange(ByVal verb As String, ByVal path As String, ByRef body As Variant, _
                          ByVal repeatable As Boolean) As Long
    Dim status As Long, fault As Long, reason As String, tried As String, again As Boolean
    If mHttp Is Nothing Then Set mHttp = NewTransport()
    tried = HttpAddress() & " " & mToken
    status = Attempt(verb, path, body, fault, reason)
    If status = 0 Or status = 401 Then
        Locate
        again = repeatable
        If status = 401 Or NeverSent(fault) Then again = (tried <> mUrl & " " & mToken)
        If again Then status = Attempt(verb, path, body, fault, reason)
    End If
    If status = 0 Then
        If Not NeverSent(fault) Then reason = reason & " The request may have run."
        ClserveErrors.RaiseClserve "unreachable", "clserve does not answer at " & mUrl & ". " & _
            "Start it by running clserve.exe, or 'clserve serve' in a terminal, and try again. (" & reason & ")"
    End If
    Exchange = status
End Function

Private Function NeverSent(ByVal fault As Long) As Boolean
    NeverSent = (fault = CANNOT_CONNECT Or fault = NAME_NOT_RESOLVED)
End Function

' Gives the status, or 0 with the transport's error.
Private Function Attempt(ByVal verb As String, ByVal path As String, ByRef body As Variant, _
                         ByRef fault As Long, ByRef reason As String) As Long
    ' XMLHTTP would answer a repeated GET from its cache.
    If verb = "GET" Then path = path & IIf(InStr(path, "?") > 0, "&_=", "?_=") & ClserveUniqueName()
    On Error GoTo Failed
    mHttp.Open verb, mUrl & path, False
    If mToken <> "" Then mHttp.SetRequestHeader "Authorization", "Bearer " & mToken
    If verb = "POST" Or verb = "PUT" Then
        mHttp.SetRequestHeader "Content-Type", IIf(IsArray(body), "application/octet-stream", "application/json")
        ' The parentheses pass a value. Send does not take an array by reference.
        mHttp.Send (body)
    Else
        mHttp.Send
    End If
    Attempt = mHttp.Status
    ' XMLHTTP reports 204 as 1223, and WinINet's own errors as statuses.
    If Attempt = 1223 Then Attempt = 204
    If Attempt >= 12000 Then Err.Raise &H80070000 + Attempt, , "WinINet error " & Attempt
    Exit Function
Failed:
    Attempt = 0
    fault = Err.Number
    reason = Trim$(Replace(Err.Description, vbCrLf, " "))
    If fault = CLSERVE_ESC_PRESSED Then Err.Raise fault
End Function

Private Sub RaiseRefusal()
    Dim text As String, problem As Collection
    text = mHttp.ResponseText
    If Left$(text, 10) <> "{""error"":{" Then
        ClserveErrors.RaiseClserve "bad_reply", "Something other than clserve answered at " & mUrl & _
            ", with status " & mHttp.Status & ": " & Left$(text, 200)
    End If
    Set problem = ClserveJson.JsonRead(text).Item("error")
    ClserveErrors.RaiseClserve ClserveJson.JsonText(problem, "code"), ClserveErrors.ServiceErrorText(problem)
End Sub

Private Function NewTransport() As Object
    Dim progId As Variant, http As Object
    On Error Resume Next
    For Each progId In Array("WinHttp.WinHttpRequest.5.1", "MSXML2.ServerXMLHTTP.6.0", "MSXML2.XMLHTTP.6.0")
        Set http = CreateObject(progId)
        If Not http Is Nothing Then Exit For
    Next progId
    ' Plain XMLHTTP has neither setting.
    http.SetProxy NO_PROXY
    http.SetTimeouts CONNECT_MS, CONNECT_MS, TRANSFER_MS, TRANSFER_MS
    On Error GoTo 0
    If http Is Nothing Then
        ClserveErrors.RaiseClserve "no_transport", "Neither WinHTTP nor XMLHTTP can be created. " & _
            "The client needs Office for Windows, or an object given to Clserve.SetTransport."
    End If
    Set NewTransport = http
End Function

Private Sub Locate()
    Dim record As Collection, recordedUrl As String
    Set record = ServiceRecord()
    recordedUrl = ClserveJson.JsonText(record, "url")
    mUrl = mChosenUrl
    If mUrl = "" Then mUrl = Environ$("CLSERVE_URL")
    If mUrl = "" Then mUrl = recordedUrl
    If mUrl = "" Then mUrl = DEFAULT_URL
    If InStr(mUrl, "://") = 0 Then mUrl = "http://" & mUrl
    If Right$(mUrl, 1) = "/" Then mUrl = Left$(mUrl, Len(mUrl) - 1)
    mToken = mChosenToken
    If mToken = "" Then mToken = Environ$("CLSERVE_TOKEN")
    ' The recorded token goes to no other address than its own.
    If mToken = "" And mUrl = recordedUrl Then mToken = ClserveJson.JsonText(record, "token")
End Sub

' What the running service wrote to service.json. Empty where that cannot be read.
Private Function ServiceRecord() As Collection
    Dim path As String, text As String, channel As Integer
    Set ServiceRecord = New Collection
    path = Environ$("CLSERVE_HOME")
    If path = "" Then path = Environ$("LOCALAPPDATA") & "\clserve"
    path = path & "\service.json"
    On Error GoTo Unreadable
    ' FileLen fails for a missing file, which Open would create.
    text = Space$(FileLen(path))
    channel = FreeFile
    Open path For Binary Access Read Shared As #channel
    Get #channel, 1, text
    Set ServiceRecord = ClserveJson.JsonRead(text)
Unreadable:
    If channel <> 0 Then Close #channel
    Err.Clear
End Function
