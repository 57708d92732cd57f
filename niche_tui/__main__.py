from niche_tui.cli.main import main

main()
