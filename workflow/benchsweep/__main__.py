from benchsweep.cli.main import main

raise SystemExit(main())
