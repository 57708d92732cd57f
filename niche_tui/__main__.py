from niche_tui.cli.process import start

start()
