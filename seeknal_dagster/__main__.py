from seeknal_dagster.cli.app import main

main()
