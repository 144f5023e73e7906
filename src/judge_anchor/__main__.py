from judge_anchor.cli import main

main()
