from frit._cli import main

raise SystemExit(main())
