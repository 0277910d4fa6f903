from .course._command import main

main()
