/* Whether more runs are likely to help. */
#pragma once

#include "report/findings.h"

void prospects_write(Findings *findings, GString *html);
