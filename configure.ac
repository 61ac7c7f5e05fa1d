AC_INIT([FerryQL], [0.1.0], [], [ferryql])
AC_CONFIG_SRCDIR([gateway/main.c])
AC_CONFIG_AUX_DIR([aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g1}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG
AC_DEFINE([_GNU_SOURCE])

PKG_CHECK_MODULES([BASE], [gmp libpcre2-8 icu-i18n icu-uc openssl jansson])
AC_CHECK_HEADERS([pg_query.h protobuf-c/protobuf-c.h xxhash.h], [],
	[AC_MSG_ERROR([$ac_header is missing; tools/packages lists what to install])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [unit_tests=yes], [unit_tests=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $unit_tests = yes])

dnl FERRYQL_CONNECTOR(name, NAME, pkg-config module)
dnl The connector is built if its library is there, unless --with or --without says otherwise.
AC_DEFUN([FERRYQL_CONNECTOR], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out the $1 connector])])
found=no
AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [found=yes], [:])])
AS_IF([test $found = yes],
	[AC_DEFINE([HAVE_$2]) connectors="$connectors $1"],
	[test "$with_$1" = yes], [AC_MSG_ERROR([the $1 connector needs $3])],
	[left_out="$left_out $1"])
AM_CONDITIONAL([HAVE_$2], [test $found = yes])
])
FERRYQL_CONNECTOR([postgresql], [POSTGRESQL], [libpq])
FERRYQL_CONNECTOR([mysql], [MYSQL], [libmariadb])
FERRYQL_CONNECTOR([sqlite], [SQLITE], [sqlite3])

dnl Warnings from the libraries' own headers are not ours to mend.
LIBRARY_CFLAGS=$(echo " $BASE_CFLAGS $POSTGRESQL_CFLAGS $MYSQL_CFLAGS $SQLITE_CFLAGS" |
	sed 's/ -I/ -isystem /g')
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

cat <<EOF

FerryQL $PACKAGE_VERSION
  connectors:${connectors:- none}
  left out:  ${left_out:- none}
  unit tests: $unit_tests
  sanitizers: $enable_sanitizers
EOF
