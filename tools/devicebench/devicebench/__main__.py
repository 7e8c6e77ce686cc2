from devicebench.cli import main

main()
