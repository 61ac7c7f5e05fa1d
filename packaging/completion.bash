# shellcheck shell=bash
# Completes ferryql's commands and options, which it reads from `ferryql --help`.

# The usage lines of one command, or with '' of all.
_ferryql_usage() {
	"${COMP_WORDS[0]}" --help | sed -n '/^Usage:/,/^$/p' | tr -s ' \n' ' ' |
		sed 's/ ferryql /\n/g' | tail -n +2 | grep "^$1"
}

_ferryql() {
	local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices
	case $COMP_CWORD/${COMP_WORDS[COMP_CWORD - 1]} in
	*/--etc | */--data)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -d -- "$word")
		return
		;;
	*/--format) choices='table csv json' ;;
	*/--listen | */--port | */--http-port | */--database) return ;;
	1/*) choices="$(_ferryql_usage '' | cut -d ' ' -f 1 | uniq) --help --version" ;;
	2/user) choices=$(_ferryql_usage user | cut -d ' ' -f 2) ;;
	*) choices=$(_ferryql_usage "$command" | grep -o -- '--[a-z-]*' | sort -u) ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _ferryql ferryql
