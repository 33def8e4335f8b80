/*
 * Runs Rabbit, Alphabit or BlockAlphabit from TestU01 on a file, or a Crush battery on stdin.
 *
 *     randlab-testu01 rabbit|alphabit|block-alphabit FILE BITS
 *     randlab-testu01 small-crush|crush|big-crush REVERSED TEST...
 *     randlab-testu01 --version
 *
 * stdout is the library's own report. stderr has a line for each statistic, with tabs between
 * the block width (0 for none), its index within its test, its name and its full p-value (-1 if
 * the library did not compute it). The exit code is 1 if any test did not finish.
 *
 * The values are those of bbattery_RabbitFile and its two siblings. They are gathered test by test
 * because BlockAlphabitFile keeps only its last width, and because the library exits when a test
 * runs out of bits, which bad data can cause. With a process for each test, that costs one test.
 * RANDLAB_TESTU01_JOBS of them run side by side, and their output comes in the order of the tests.
 *
 * The tests of a Crush battery are given by number, and each goes on where the last one stopped
 * reading, as in bbattery_Crush. Every REVERSED bytes (1, 2, 4 or 8) are turned around, and then
 * four bytes make a big-endian word. On stderr, `test N read B bytes` follows a test's statistics.
 *
 * The folder that holds bbattery.h must be on the include path.
 */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bbattery.h"
#include "swrite.h"
#include "ufile.h"
#include "unif01.h"

/* The release whose batteries and test numbers this program is written for. */
#define LIBRARY_VERSION "1.2.3"

enum { RABBIT_TESTS = 26, ALPHABIT_TESTS = 9, WORD_BITS = 32, BUFFER_BYTES = 1 << 20 };

enum battery { RABBIT, ALPHABIT, BLOCK_ALPHABIT, BATTERIES };

static const char *const BATTERY_NAMES[BATTERIES] = {"rabbit", "alphabit", "block-alphabit"};

/* Runs one test from the start of the file and prints its statistics. */
static void run_test(enum battery battery, char *file, double bits, int width, int test)
{
    /* Indexed by test number, from 1. The library looks at no more than 200 entries. */
    int repeats[256] = {0};
    unif01_Gen *source = ufile_CreateReadBin(file, BUFFER_BYTES);
    int row;

    repeats[test] = 1;
    if (battery == RABBIT)
        bbattery_RepeatRabbit(source, bits, repeats);
    else if (battery == ALPHABIT)
        bbattery_RepeatAlphabit(source, bits, 0, WORD_BITS, repeats);
    else
        bbattery_RepeatBlockAlphabit(source, bits, 0, WORD_BITS, repeats, width);
    for (row = 0; row < bbattery_NTests; row++)
        fprintf(stderr, "%d\t%d\t%s\t%.17g\n", width, row, bbattery_TestNames[row],
                bbattery_pVal[row]);
    ufile_DeleteReadBin(source);
}

/* Appends a test's saved output to ours. */
static void replay(FILE *saved, FILE *stream)
{
    int byte;

    if (saved == NULL)
        return;
    rewind(saved);
    while ((byte = getc(saved)) != EOF)
        putc(byte, stream);
    fflush(stream);
    fclose(saved);
}

/* Runs every test at one width, `jobs` at a time, and returns how many did not finish. */
static int run_tests(enum battery battery, char *file, double bits, int width, int jobs)
{
    struct {
        pid_t id;
        FILE *out, *err;
        enum { RUNNING, FINISHED, BROKEN } state;
    } children[RABBIT_TESTS + 1];
    int tests = battery == RABBIT ? RABBIT_TESTS : ALPHABIT_TESTS;
    int started = 0, shown = 0, running = 0, unfinished = 0, test, status;

    while (shown < tests) {
        if (started < tests && running < jobs) {
            test = ++started;
            children[test].out = tmpfile();
            children[test].err = tmpfile();
            children[test].id = children[test].out && children[test].err ? fork() : -1;
            if (children[test].id == 0) {
                dup2(fileno(children[test].out), STDOUT_FILENO);
                dup2(fileno(children[test].err), STDERR_FILENO);
                run_test(battery, file, bits, width, test);
                exit(EXIT_SUCCESS);
            }
            children[test].state = children[test].id > 0 ? RUNNING : BROKEN;
            running += children[test].id > 0;
        } else {
            pid_t ended = wait(&status);
            for (test = shown + 1; test <= started; test++)
                if (children[test].state == RUNNING && (ended < 0 || ended == children[test].id)) {
                    children[test].state = ended > 0 && status == 0 ? FINISHED : BROKEN;
                    running--;
                }
        }
        while (shown < started && children[shown + 1].state != RUNNING) {
            test = ++shown;
            replay(children[test].out, stdout);
            replay(children[test].err, stderr);
            if (children[test].state == BROKEN) {
                fprintf(stderr, "test %d did not finish\n", test);
                unfinished++;
            }
        }
    }
    return unfinished;
}

static int usage(void)
{
    fputs("usage: randlab-testu01 rabbit|alphabit|block-alphabit FILE BITS\n"
          "       randlab-testu01 small-crush|crush|big-crush REVERSED TEST...\n",
          stderr);
    return 2;
}

static const struct crush {
    const char *name;
    int tests;
    void (*repeat)(unif01_Gen *, int[]);
} CRUSHES[] = {
    {"small-crush", 10, bbattery_RepeatSmallCrush},
    {"crush", 96, bbattery_RepeatCrush},
    {"big-crush", 106, bbattery_RepeatBigCrush},
};

enum { STREAM_WORDS = 1 << 14 };

/* Standard input as words. The library's own reader needs a file that it can seek in. */
static struct {
    unsigned int words[STREAM_WORDS];
    size_t next, count;
    unsigned long long words_before;
    int reversed, test;
} stream;

static unsigned long long stream_position(void)
{
    return 4 * (stream.words_before + stream.next);
}

static void refill_stream(void)
{
    static unsigned char bytes[4 * STREAM_WORDS];
    size_t at, flip = stream.reversed - 1;
    size_t length = fread(bytes, 1, sizeof bytes, stdin) & ~(flip | 3);

    if (length == 0) {
        fprintf(stderr, "test %d ran out of data after %llu bytes\n", stream.test, stream_position());
        exit(EXIT_FAILURE);
    }
    for (at = 0; at < length; at += 4) {
        const unsigned char *b = bytes + (at ^ (flip & 4));
        unsigned int word = (unsigned int)b[0] << 24 | b[1] << 16 | b[2] << 8 | b[3];
        if (flip & 1)
            word = (word & 0x00ff00ff) << 8 | (word >> 8 & 0x00ff00ff);
        if (flip & 2)
            word = word << 16 | word >> 16;
        stream.words[at / 4] = word;
    }
    stream.words_before += stream.count;
    stream.count = length / 4;
    stream.next = 0;
}

static unsigned long stream_bits(void *parameters, void *state)
{
    if (stream.next == stream.count)
        refill_stream();
    return stream.words[stream.next++];
}

static double stream_uniform(void *parameters, void *state)
{
    return (unsigned int)stream_bits(parameters, state) / 4294967296.0;
}

static void write_no_state(void *state) {}

/* The number that `text` spells if it is from 1 to `most`, else 0. */
static int number_up_to(int most, const char *text)
{
    char *rest;
    long number = strtol(text, &rest, 10);
    return *rest == '\0' && number >= 1 && number <= most ? number : 0;
}

/* `words` are the arguments after the battery's name. */
static int run_crush(const struct crush *crush, int count, char **words)
{
    unif01_Gen source = {
        .name = "stdin", .GetU01 = stream_uniform, .GetBits = stream_bits, .Write = write_no_state};
    int at, row;

    stream.reversed = count < 2 ? 0 : number_up_to(8, words[0]);
    if (stream.reversed == 0 || (stream.reversed & (stream.reversed - 1)) != 0)
        return usage();
    for (at = 1; at < count; at++)
        if (number_up_to(crush->tests, words[at]) == 0)
            return usage();

    swrite_Basic = 0;
    for (at = 1; at < count; at++) {
        int repeats[256] = {0};
        unsigned long long start = stream_position();

        stream.test = number_up_to(crush->tests, words[at]);
        repeats[stream.test] = 1;
        crush->repeat(&source, repeats);
        fflush(stdout);
        for (row = 0; row < bbattery_NTests; row++)
            fprintf(stderr, "0\t%d\t%s\t%.17g\n", row, bbattery_TestNames[row], bbattery_pVal[row]);
        fprintf(stderr, "test %d read %llu bytes\n", stream.test, stream_position() - start);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    enum battery battery = RABBIT;
    const struct crush *crush;
    const char *asked_jobs = getenv("RANDLAB_TESTU01_JOBS");
    int width, unfinished = 0, jobs = asked_jobs && atoi(asked_jobs) > 1 ? atoi(asked_jobs) : 1;
    double bits;
    char *rest;

    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("randlab-testu01 for TestU01 " LIBRARY_VERSION);
        return EXIT_SUCCESS;
    }
    for (crush = CRUSHES; argc > 1 && crush < CRUSHES + sizeof CRUSHES / sizeof *crush; crush++)
        if (strcmp(argv[1], crush->name) == 0)
            return run_crush(crush, argc - 2, argv + 2);
    if (argc != 4)
        return usage();
    while (battery < BATTERIES && strcmp(argv[1], BATTERY_NAMES[battery]) != 0)
        battery++;
    bits = strtod(argv[3], &rest);
    if (battery == BATTERIES || *rest != '\0' || !(bits >= WORD_BITS))
        return usage();

    /* Otherwise each test prints pages of detail, with the host name. */
    swrite_Basic = 0;
    if (battery == BLOCK_ALPHABIT)
        for (width = 1; width <= WORD_BITS; width *= 2)
            unfinished += run_tests(battery, argv[2], bits, width, jobs);
    else
        unfinished = run_tests(battery, argv[2], bits, 0, jobs);
    return unfinished ? EXIT_FAILURE : EXIT_SUCCESS;
}
