/* core/suggest.h: finds the name that a misspelt one most likely meant. */
#ifndef CORE_SUGGEST_H
#define CORE_SUGGEST_H

/* Start with { .typed = name }, offer each valid name, then read `best`: NULL if none is near. */
struct suggestion {
	const char *typed;
	const char *best;
	int distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
