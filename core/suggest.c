/* core/suggest.c: nearness of names, by edit distance without regard to case. */
#include "core/suggest.h"

#include <ctype.h>
#include <string.h>

#include "core/base.h"

#define LONGEST_NAME 127

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Swapping two neighbours counts as one edit. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
	int rows[3][LONGEST_NAME + 1];
	for (int i = 0; i <= a_length; i++) {
		int *row = rows[i % 3];
		const int *above = rows[(i + 2) % 3];
		const int *two_above = rows[(i + 1) % 3];
		for (int j = 0; j <= b_length; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	int typed_length = (int)strnlen(suggestion->typed, LONGEST_NAME + 1);
	int length = (int)strnlen(candidate, LONGEST_NAME + 1);
	if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
		return;
	int distance = edit_distance(suggestion->typed, typed_length, candidate, length);
	if (distance > MIN(typed_length / 2, 3))
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}
