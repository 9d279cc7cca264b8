from evalstrata.cli import main

main()
