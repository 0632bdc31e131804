from atena_tui.cli import main

main()
