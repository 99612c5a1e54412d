"""`python -m rulesrun` is the `rulesrun` command."""

from rulesrun.cli import main

if __name__ == "__main__":
    main(prog_name="rulesrun")
