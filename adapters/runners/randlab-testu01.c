/*
 * Runs Rabbit, Alphabit or BlockAlphabit from TestU01 on a file.
 *
 *     randlab-testu01 rabbit|alphabit|block-alphabit FILE BITS
 *     randlab-testu01 --version
 *
 * stdout is the library's own report. stderr has a line for each statistic, with tabs between
 * the block width (0 for none), its index within its test, its name and its full p-value (-1 if
 * the library did not compute it). The exit code is 1 if any test did not finish.
 *
 * The values are those of bbattery_RabbitFile and its two siblings. They are gathered test by test
 * because BlockAlphabitFile keeps only its last width, and because the library exits when a test
 * runs out of bits, which bad data can cause. With a process for each test, that costs one test.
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

/* Runs every test at one width, and returns how many did not finish. */
static int run_tests(enum battery battery, char *file, double bits, int width)
{
    int tests = battery == RABBIT ? RABBIT_TESTS : ALPHABIT_TESTS;
    int test, status, unfinished = 0;

    for (test = 1; test <= tests; test++) {
        pid_t child = fork();
        if (child == 0) {
            run_test(battery, file, bits, width, test);
            exit(EXIT_SUCCESS);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
            fprintf(stderr, "test %d did not finish\n", test);
            unfinished++;
        }
    }
    return unfinished;
}

static int usage(void)
{
    fputs("usage: randlab-testu01 rabbit|alphabit|block-alphabit FILE BITS\n", stderr);
    return 2;
}

int main(int argc, char **argv)
{
    enum battery battery = RABBIT;
    int width, unfinished = 0;
    double bits;
    char *rest;

    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("randlab-testu01 for TestU01 " LIBRARY_VERSION);
        return EXIT_SUCCESS;
    }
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
            unfinished += run_tests(battery, argv[2], bits, width);
    else
        unfinished = run_tests(battery, argv[2], bits, 0);
    return unfinished ? EXIT_FAILURE : EXIT_SUCCESS;
}
