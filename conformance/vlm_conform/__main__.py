from vlm_conform.cli import main

main()
