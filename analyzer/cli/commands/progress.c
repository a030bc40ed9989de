#include "cli/commands/progress.h"

#include "base/terminal.h"

enum { FIRST_DELAY_US = 700000, INTERVAL_US = 100000, BAR_WIDTH = 30 };

struct progress progress_start(FILE *stream, int64_t now_us)
{
    return (struct progress){.stream = terminal_is_capable(stream) ? stream : NULL,
                             .next_drawing_us = now_us + FIRST_DELAY_US};
}

void progress_show(struct progress *progress, double share, int64_t now_us)
{
    static const char full[BAR_WIDTH + 1] = "==============================";
    if (!progress->stream || now_us < progress->next_drawing_us)
        return;
    fprintf(progress->stream, "\rclrace: analysing [%-*.*s] %3d%%", BAR_WIDTH,
            (int)(share * BAR_WIDTH), full, (int)(share * 100));
    fflush(progress->stream);
    progress->next_drawing_us = now_us + INTERVAL_US;
    progress->is_drawn = true;
}

void progress_erase(struct progress *progress)
{
    if (!progress->is_drawn)
        return;
    fputs("\r\033[K", progress->stream);
    fflush(progress->stream);
    progress->is_drawn = false;
}
