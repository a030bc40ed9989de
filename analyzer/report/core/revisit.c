#include "report/core/revisit.h"

bool revisit_open(struct revisit *revisit, struct report *report, size_t process)
{
    char *error = NULL;
    *revisit =
        (struct revisit){.trace = trace_open(report->processes.items[process].trace_path, &error)};
    if (!revisit->trace) {
        report_note(report, "cannot draw %s", error);
        free(error);
        return false;
    }
    revisit->search = search_new(report->search_paths, report->search_path_count);
    revisit->symbols = symbols_new(revisit->trace, revisit->search, &revisit->scratch);
    return true;
}

void revisit_close(struct revisit *revisit)
{
    symbols_free(revisit->symbols);
    report_free(&revisit->scratch);
    search_free(revisit->search);
    trace_close(revisit->trace);
}
