from riata.cli import main

main()
