from sdkloom.cli import main

main()
