# autogen.sh lists the source files and unit tests in sources.am: run it after adding one.

AM_CPPFLAGS = -I$(top_srcdir) -I$(top_builddir) $(LIBRARY_CFLAGS)
# Only these files depend on configure's options, so no others are compiled again when they change.
configured = gateway/cli/installed.o gateway/gateway.o
$(configured): config.status
$(configured) $(configured:.o=.tidy): AM_CPPFLAGS += \
	-DINSTALLED_ETC='"$(installed_etc)"' -DCONNECTORS='$(registry)'
AM_CFLAGS = -std=gnu11 -pthread $(MODE_CFLAGS) \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wno-unused-parameter -Wno-missing-field-initializers
AM_LDFLAGS = -Wl,--as-needed -Wl,-z,relro
ARFLAGS = cr

# libpg_query exports PostgreSQL's own symbols.  It comes last, so that libpq's copies win.
LIBRARIES_USED = $(CONNECTOR_LIBS) $(BASE_LIBS) -lbz2 -lroaring -lpg_query -lm

SUFFIXES = .tidy .fuzzer

noinst_LIBRARIES = libferryql.a

bin_PROGRAMS = ferryql
ferryql_SOURCES = gateway/main.c
ferryql_LDADD = libferryql.a $(LIBRARIES_USED)

# For the unit tests.
LDADD = libferryql.a $(CMOCKA_LIBS) $(LIBRARIES_USED)
t_unit_allocations_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc

include $(srcdir)/sources.am
include $(srcdir)/packaging/install.am

if HAVE_HBASE
nodist_libferryql_a_SOURCES = connectors/hbase/wire.pb-c.c
$(libferryql_a_OBJECTS): connectors/hbase/wire.pb-c.c
endif
CLEANFILES = connectors/hbase/wire.pb-c.c connectors/hbase/wire.pb-c.h

connectors/hbase/wire.pb-c.c: connectors/hbase/wire.proto
	$(AM_V_GEN)$(PROTOC_C) -I$(srcdir) --c_out=. $(srcdir)/connectors/hbase/wire.proto

# The web console.  Its bundle goes into the release tarball, which so builds without Node.js.
console = $(srcdir)/gateway/console
console_inputs = $(console_sources) gateway/console/bundle.js gateway/console/tsconfig.json \
	gateway/console/package.json gateway/console/package-lock.json
libferryql_a_SOURCES += gateway/console/assets.c gateway/console/assets.h
MAINTAINERCLEANFILES = gateway/console/assets.c

gateway/console/assets.c: $(console_inputs)
	$(AM_V_GEN)cd $(srcdir) && bash -c '. tools/setup.sh && npm_install gateway/console'
	$(AM_V_at)$(MKDIR_P) gateway/console && node $(console)/bundle.js $@

# Whole folders are not in EXTRA_DIST, which would add what the build has made under the same names.
dist-hook:
	bash -o pipefail -c 'tar -c -C $(srcdir) --exclude=node_modules --exclude=__pycache__ \
		.ci bench debian demo docs etc packaging t tools | tar -x -C $(distdir)'

# The assembler embeds these.
gateway/python/worker.$(OBJEXT): gateway/python/worker.py
gateway/http/assets.$(OBJEXT): gateway/http/openapi.yaml

EXTRA_DIST = gateway/http/openapi.yaml gateway/python/worker.py $(console_inputs) \
	CONTRIBUTING.md autogen.sh quickstart setup.cfg connectors/hbase/wire.proto \
	.clang-format .clang-tidy .gitignore gateway/console/eslint.config.js

# The quick tests.  It installs nothing, so those that lack a server or a client are skipped.
check-local: ferryql $(check_PROGRAMS)
	FERRYQL=$(abs_builddir)/ferryql /usr/bin/python3 -B -m pytest -p no:cacheprovider \
		-m 'not slow' $(srcdir)/t

# So that the tests' programs can be built without running the tests.
programs: ferryql $(check_PROGRAMS)

# A libFuzzer target, for t/decoders/run.
.c.fuzzer:
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(COMPILE) -fsanitize=fuzzer -o $@ $< libferryql.a $(LIBRARIES_USED)

# Lints one file: make core/arena.tidy
.c.tidy:
	@clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics \
		-Werror=implicit-function-declaration -Werror=incompatible-pointer-types

.PHONY: programs
