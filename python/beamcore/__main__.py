from beamcore.cli import main

main(prog_name="beamcore")
