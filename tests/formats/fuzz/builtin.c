/* The fuzzers are built without the back ends. */
#include "space/section.h"

bool section_at(size_t index, Section *section)
{
    static const Section sections[] = {{"command", false, NULL}, {"replay", true, NULL}};
    if (index < G_N_ELEMENTS(sections))
        *section = sections[index];
    return index < G_N_ELEMENTS(sections);
}
