/* The lines of JSON that a served program is sent, and answers with. */
#pragma once

#include "measure/backend.h"

/* A line with the parameters and derived values. Free with g_free(). */
char *protocol_request(const Space *space, const Value *variables);

/* The outcome that LINE gives, or NULL if it is no answer: an answer is an object with a known
 * status, or with a metric that the space needs. */
Outcome *protocol_answer(const Space *space, const char *line);
