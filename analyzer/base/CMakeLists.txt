clrace_part(base USES PkgConfig::GLIB)
