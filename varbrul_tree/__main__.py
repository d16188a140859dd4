import sys

from varbrul_tree.cli import main

if __name__ == "__main__":
    sys.exit(main())
