from react_ui.cli.command import main

if __name__ == "__main__":
    raise SystemExit(main())
