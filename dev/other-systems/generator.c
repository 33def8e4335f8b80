/* generator KIND [WORD...]: an endless stream of 64-bit words.
 *
 *   good    SplitMix64, seeded by the letters of the further words
 *   weak    a congruential generator
 *   text    good, with standard output left in text mode
 *   held    good, but after 4 MiB it adds to the file `waiting` for as long as `hold` exists
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#endif

static void hold(void) {
    fflush(stdout);
    while (access("hold", F_OK) == 0) {
        FILE *waiting = fopen("waiting", "ab");
        fputc('.', waiting);
        fclose(waiting);
        usleep(20000);
    }
}

int main(int count, char **words) {
    if (count < 2) return 2;
    int is_weak = !strcmp(words[1], "weak"), is_held = !strcmp(words[1], "held");
#ifdef _WIN32
    if (strcmp(words[1], "text")) _setmode(_fileno(stdout), _O_BINARY);
#endif
    uint64_t state = 1, block[512];
    for (int word = 2; word < count; word++)
        for (char *letter = words[word]; *letter; letter++) state = state * 131 + *letter + word;
    for (uint64_t written = 0;; written += sizeof block) {
        if (is_held && written == 4 << 20) hold();
        for (int at = 0; at < 512; at++) {
            if (is_weak) {
                block[at] = state = state * 6364136223846793005u + 1;
                continue;
            }
            uint64_t mixed = state += 0x9e3779b97f4a7c15u;
            mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
            mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
            block[at] = mixed ^ mixed >> 31;
        }
        if (fwrite(block, sizeof block, 1, stdout) != 1) return 0;
    }
}
