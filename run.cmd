@echo off
rem Installs ReAct UI into .venv and runs it. launcher\launch.py lists the commands.
setlocal
set "python=python"
py -3 -c "" >nul 2>nul && set "python=py -3"
%python% -c "" >nul 2>nul || (
  echo ReAct UI needs Python. Install version 3.12 from https://www.python.org/downloads/. 1>&2
  exit /b 1
)
%python% "%~dp0launcher\launch.py" %*
exit /b %errorlevel%
