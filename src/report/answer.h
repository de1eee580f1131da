/* A report's answer: the best point, the table or the front, its gain, and how sure that is. */
#pragma once

#include "report/findings.h"

void answer_write(Findings *findings, GString *html);
