/* The head of a report: what was tuned, on what and when. */
#pragma once

#include "report/findings.h"

void subject_write(const Findings *findings, GString *html);
