/* expr/time/zone_abbreviation.c: the time zone abbreviations that PostgreSQL reads by default. */
#include <stdlib.h>
#include <strings.h>

#include "expr/time/zone_data.h"

/* Sorted by name.  One whose meaning has changed over time names the zone that records it. */
static const struct abbreviation {
	const char *name;
	int minutes;
	const char *zone;
} abbreviations[] = {
	/* clang-format off */
	{ "ACDT", 630 }, { "ACSST", 630 }, { "ACST", 570 }, { "ACT", -300 }, { "ACWST", 525 },
	{ "ADT", -180 }, { "AEDT", 660 }, { "AESST", 660 }, { "AEST", 600 }, { "AFT", 270 },
	{ "AKDT", -480 }, { "AKST", -540 }, { "ALMST", 420 }, { "ALMT", 360 },
	{ "AMST", 0, "Asia/Yerevan" }, { "AMT", -240 }, { "ANAST", 0, "Asia/Anadyr" },
	{ "ANAT", 0, "Asia/Anadyr" }, { "ARST", 0, "America/Argentina/Buenos_Aires" },
	{ "ART", 0, "America/Argentina/Buenos_Aires" }, { "AST", -240 }, { "AWSST", 540 },
	{ "AWST", 480 }, { "AZOST", 0 }, { "AZOT", -60 }, { "AZST", 0, "Asia/Baku" },
	{ "AZT", 0, "Asia/Baku" }, { "BDST", 120 }, { "BDT", 360 }, { "BNT", 480 },
	{ "BORT", 480 }, { "BOT", -240 }, { "BRA", -180 }, { "BRST", -120 }, { "BRT", -180 },
	{ "BST", 60 }, { "BTT", 360 }, { "CADT", 630 }, { "CAST", 570 }, { "CCT", 480 },
	{ "CDT", -300 }, { "CEST", 120 }, { "CET", 60 }, { "CETDST", 120 }, { "CHADT", 825 },
	{ "CHAST", 765 }, { "CHUT", 600 }, { "CKT", 0, "Pacific/Rarotonga" }, { "CLST", -180 },
	{ "CLT", 0, "America/Santiago" }, { "COT", -300 }, { "CST", -360 }, { "CXT", 420 },
	{ "DAVT", 0, "Antarctica/Davis" }, { "DDUT", 600 }, { "EASST", 0, "Pacific/Easter" },
	{ "EAST", 0, "Pacific/Easter" }, { "EAT", 180 }, { "EDT", -240 }, { "EEST", 180 },
	{ "EET", 120 }, { "EETDST", 180 }, { "EGST", 0 }, { "EGT", -60 }, { "EST", -300 },
	{ "FET", 180 }, { "FJST", 780 }, { "FJT", 720 }, { "FKST", 0, "Atlantic/Stanley" },
	{ "FKT", 0, "Atlantic/Stanley" }, { "FNST", -60 }, { "FNT", -120 }, { "GALT", -360 },
	{ "GAMT", -540 }, { "GEST", 0, "Asia/Tbilisi" }, { "GET", 0, "Asia/Tbilisi" },
	{ "GFT", -180 }, { "GILT", 720 }, { "GMT", 0 }, { "GYT", 0, "America/Guyana" },
	{ "HKT", 480 }, { "HST", -600 }, { "ICT", 420 }, { "IDT", 180 },
	{ "IOT", 0, "Indian/Chagos" }, { "IRKST", 0, "Asia/Irkutsk" },
	{ "IRKT", 0, "Asia/Irkutsk" }, { "IRT", 210 }, { "IST", 120 }, { "JAYT", 540 },
	{ "JST", 540 }, { "KDT", 600 }, { "KGST", 360 }, { "KGT", 0, "Asia/Bishkek" },
	{ "KOST", 0, "Pacific/Kosrae" }, { "KRAST", 0, "Asia/Krasnoyarsk" },
	{ "KRAT", 0, "Asia/Krasnoyarsk" }, { "KST", 540 }, { "LHDT", 0, "Australia/Lord_Howe" },
	{ "LHST", 630 }, { "LIGT", 600 }, { "LINT", 0, "Pacific/Kiritimati" },
	{ "LKT", 0, "Asia/Colombo" }, { "MAGST", 0, "Asia/Magadan" },
	{ "MAGT", 0, "Asia/Magadan" }, { "MART", -570 }, { "MAWT", 0, "Antarctica/Mawson" },
	{ "MDT", -360 }, { "MEST", 120 }, { "MESZ", 120 }, { "MET", 60 }, { "METDST", 120 },
	{ "MEZ", 60 }, { "MHT", 720 }, { "MMT", 390 }, { "MPT", 600 }, { "MSD", 240 },
	{ "MSK", 0, "Europe/Moscow" }, { "MST", -420 }, { "MUST", 300 }, { "MUT", 240 },
	{ "MVT", 300 }, { "MYT", 480 }, { "NDT", -150 }, { "NFT", -210 },
	{ "NOVST", 0, "Asia/Novosibirsk" }, { "NOVT", 0, "Asia/Novosibirsk" }, { "NPT", 345 },
	{ "NST", -210 }, { "NUT", 0, "Pacific/Niue" }, { "NZDT", 780 }, { "NZST", 720 },
	{ "NZT", 720 }, { "OMSST", 0, "Asia/Omsk" }, { "OMST", 0, "Asia/Omsk" }, { "PDT", -420 },
	{ "PET", -300 }, { "PETST", 0, "Asia/Kamchatka" }, { "PETT", 0, "Asia/Kamchatka" },
	{ "PGT", 600 }, { "PHT", 480 }, { "PKST", 360 }, { "PKT", 300 }, { "PMDT", -120 },
	{ "PMST", -180 }, { "PONT", 660 }, { "PST", -480 }, { "PWT", 540 }, { "PYST", -180 },
	{ "PYT", 0, "America/Asuncion" }, { "RET", 240 }, { "SADT", 630 }, { "SAST", 120 },
	{ "SCT", 240 }, { "SGT", 0, "Asia/Singapore" }, { "TAHT", -600 }, { "TFT", 300 },
	{ "TJT", 300 }, { "TKT", 0, "Pacific/Fakaofo" }, { "TMT", 0, "Asia/Ashgabat" },
	{ "TOT", 780 }, { "TRUT", 600 }, { "TVT", 720 }, { "UCT", 0 }, { "ULAST", 540 },
	{ "ULAT", 0, "Asia/Ulaanbaatar" }, { "UT", 0 }, { "UTC", 0 }, { "UYST", -120 },
	{ "UYT", -180 }, { "UZST", 360 }, { "UZT", 300 }, { "VET", 0, "America/Caracas" },
	{ "VLAST", 0, "Asia/Vladivostok" }, { "VLAT", 0, "Asia/Vladivostok" },
	{ "VOLT", 0, "Europe/Volgograd" }, { "VUT", 660 }, { "WADT", 480 }, { "WAKT", 720 },
	{ "WAST", 420 }, { "WAT", 60 }, { "WDT", 540 }, { "WET", 0 }, { "WETDST", 60 },
	{ "WFT", 720 }, { "WGST", -120 }, { "WGT", -180 }, { "XJT", 360 },
	{ "YAKST", 0, "Asia/Yakutsk" }, { "YAKT", 0, "Asia/Yakutsk" }, { "YAPT", 600 },
	{ "YEKST", 360 }, { "YEKT", 0, "Asia/Yekaterinburg" }, { "Z", 0 }, { "ZULU", 0 },
	/* clang-format on */
};

static int compare_name(const void *name, const void *row)
{
	return strcasecmp(name, ((const struct abbreviation *)row)->name);
}

const struct time_zone *zone_by_abbreviation(struct arena *arena, const char *name)
{
	const struct abbreviation *row =
		bsearch(name, abbreviations, ARRAY_SIZE(abbreviations), sizeof(*row), compare_name);
	if (!row)
		return NULL;
	if (!row->zone)
		return zone_fixed(arena, row->minutes * 60);
	const struct time_zone *zone = zone_from_file(row->zone);
	return zone ? zone_narrow(arena, zone, row->name) : NULL;
}

const char *zone_abbreviation_at(size_t position)
{
	return position < ARRAY_SIZE(abbreviations) ? abbreviations[position].name : NULL;
}
