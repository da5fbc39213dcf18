@echo off
rem Starts palace-keeper for an assistant's hooks and MCP servers, whatever the editor's PATH is.
rem `palace-keeper install-workspace` notes in installed.cmd where the program is.
setlocal EnableExtensions DisableDelayedExpansion
set "PYTHONPATH="
set "PYTHONHOME="
set "program="
set "python="
if exist "%~dp0installed.cmd" call "%~dp0installed.cmd"
if not exist "%program%" set "program=%USERPROFILE%\.local\bin\palace-keeper.exe"
set "problem=palace-keeper does not start, so chats are not being saved. Install it again, then run: palace-keeper install-workspace"

if "%~1"=="hook" goto hook
if "%~1"=="mempalace-server" goto palace
if not exist "%program%" goto broken
"%program%" %*
exit /b

:palace
if not exist "%python%" goto broken
cd /d "%~dp0"
"%python%" -m pipeline.workspace.palace_server %2
exit /b

:broken
>&2 echo %problem%
exit /b 1

:hook
if exist "%program%" "%program%" %* && exit /b 0
rem A hook's message reaches the person only with status 0, and status 2 would block the chat.
>&2 echo %problem%
if defined COPILOT_CLI echo {"type": "progress", "message": "%problem%"}
if not defined COPILOT_CLI echo {"systemMessage": "%problem%"}
exit /b 0
