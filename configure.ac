AC_INIT([FerryQL], [0.1.0], [], [ferryql])
AC_CONFIG_SRCDIR([gateway/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g1}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG
AC_DEFINE([_GNU_SOURCE])

PKG_CHECK_MODULES([BASE], [gmp mpfr libpcre2-8 icu-i18n icu-uc openssl jansson sqlite3 libmicrohttpd
	libcurl zlib libdeflate libzstd liblz4 libbrotlidec snappy expat krb5-gssapi libseccomp])
AC_CHECK_HEADERS([bzlib.h pg_query.h protobuf-c/protobuf-c.h roaring/roaring.h xxhash.h], [],
	[AC_MSG_ERROR([$ac_header is missing; tools/packages lists what to install])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [unit_tests=yes], [unit_tests=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $unit_tests = yes])

AS_IF([test -f "$srcdir/gateway/console/assets.c" || command -v npm >/dev/null], [],
	[AC_MSG_ERROR([the web console needs Node.js 18 or later and npm, except in a release tarball])])

dnl FERRYQL_FOLDER(name, NAME, pkg-config modules)
dnl connectors/name is built if the libraries are there; `found` tells whether they are.
AC_DEFUN([FERRYQL_FOLDER], [
AS_IF([test "$wanted" != no], [m4_ifblank([$3], [found=yes],
	[PKG_CHECK_MODULES([$2], [$3], [found=yes], [found=no])])], [found=no])
AS_IF([test $found = yes], [built_$1=yes
	CONNECTOR_CFLAGS="$CONNECTOR_CFLAGS $$2_CFLAGS"
	CONNECTOR_LIBS="$CONNECTOR_LIBS $$2_LIBS"])
AM_CONDITIONAL([HAVE_$2], [test $found = yes])
wanted=yes
])

dnl FERRYQL_CONNECTOR(name, NAME, pkg-config modules, [a folder above that it stands on])
dnl Builds connectors/name and registers its name_connector, unless --without-name is given.
AC_DEFUN([FERRYQL_CONNECTOR], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out the $1 connector])])
wanted=$with_$1
m4_ifblank([$4], [], [test "$built_$4" = yes || wanted=no])
FERRYQL_FOLDER([$1], [$2], [$3])
AS_IF([test $found = yes],
	[connectors="$connectors $1" registry="${registry}CONNECTOR($1)"],
	[test "$with_$1" = yes], [AC_MSG_ERROR([the $1 connector needs m4_normalize([$3 $4])])],
	[left_out="$left_out $1"])
])

dnl ZooKeeper's client has no pkg-config module, and HBase's messages need their compiler.
AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
AS_IF([test -n "$PROTOC_C"], [AC_CHECK_LIB([zookeeper_mt], [zookeeper_init2],
	[built_zookeeper=yes CONNECTOR_LIBS="$CONNECTOR_LIBS -lzookeeper_mt"])])

dnl The registry of connectors.
FERRYQL_CONNECTOR([postgresql], [POSTGRESQL], [libpq])
FERRYQL_CONNECTOR([mysql], [MYSQL], [libmariadb])
FERRYQL_CONNECTOR([sqlite], [SQLITE], [sqlite3])
FERRYQL_CONNECTOR([files], [FILES], [])
FERRYQL_CONNECTOR([store], [STORE], [])
FERRYQL_CONNECTOR([hive], [HIVE], [])
FERRYQL_CONNECTOR([mongodb], [MONGODB], [libmongoc-1.0])
FERRYQL_CONNECTOR([redis], [REDIS], [hiredis])
FERRYQL_CONNECTOR([kafka], [KAFKA], [rdkafka])
FERRYQL_CONNECTOR([hbase], [HBASE], [libprotobuf-c], [zookeeper])
FERRYQL_CONNECTOR([elasticsearch], [ELASTICSEARCH], [])
FERRYQL_CONNECTOR([trino], [TRINO], [])
FERRYQL_CONNECTOR([odbc], [ODBC], [odbc])
FERRYQL_CONNECTOR([kylin], [KYLIN], [])
FERRYQL_CONNECTOR([ferryql], [FERRYQL], [], [postgresql])
AC_SUBST([registry])
AC_SUBST([CONNECTOR_LIBS])

dnl Warnings from the libraries' own headers are not ours to mend.
LIBRARY_CFLAGS=$(echo " $BASE_CFLAGS $CONNECTOR_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_SUBST([LIBRARY_CFLAGS])

dnl GCC's -O2 vectorizes only the loops that need no check at run time.
AC_MSG_CHECKING([whether $CC takes -fvect-cost-model])
AS_IF([$CC -Werror -fvect-cost-model=dynamic -E -x c /dev/null >/dev/null 2>&1],
	[AC_MSG_RESULT([yes])
	 MODE_CFLAGS="-ftree-vectorize -fvect-cost-model=dynamic"],
	[AC_MSG_RESULT([no])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [MODE_CFLAGS="$MODE_CFLAGS -Werror"])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
	[build with -fsanitize=LIST, by default address,undefined])], [], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no], [MODE_CFLAGS="$MODE_CFLAGS \
-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([MODE_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
dnl Autoconf's own clean-up would take the folder core/ for a core dump, and complain.
trap 'rm -f confdefs.h' 0

cat <<EOF

FerryQL $PACKAGE_VERSION
  connectors:${connectors:- none}
  left out:  ${left_out:- none}
  unit tests: $unit_tests
  sanitizers: $enable_sanitizers
EOF
