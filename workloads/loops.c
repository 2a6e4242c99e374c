// The loops of loops.cs, with the same argument and output. Each stays a function
// of its own, as it does there, so that nothing is known of its arrays.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LOOP __attribute__((noipa)) static
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { N = 1 << 14, SIDE = 128 };
typedef uint8_t byte;
typedef struct { byte r, g, b, a; } rgba;

LOOP void mix(float *bus, const float *track, int n, float gain) {
    for (int i = 0; i < n; i++)
        bus[i] = bus[i] * 0.5f + track[i] * gain;
}

LOOP void gain(short *to, const short *from, int n, int gain) {
    for (int i = 0; i < n; i++)
        to[i] = MAX(MIN(from[i] * gain >> 8, INT16_MAX), INT16_MIN);
}

LOOP void quantize(short *to, const float *from, int n, float gain) {
    for (int i = 0; i < n; i++) {
        float level = from[i] * gain;
        to[i] = (level < -1 ? -1 : level > 1 ? 1 : level) * 32767;
    }
}

LOOP void fade(float *to, const short *from, int n, float step) {
    for (int i = 0; i < n; i++)
        to[i] = from[i] / 32768.0f * (i * step);
}

LOOP void filter(float *to, const float *from, int n, float a, float b, float c) {
    for (int i = 2; i < n; i++)
        to[i] = a * from[i] + b * from[i - 1] + c * from[i - 2];
}

LOOP void downmix(short *mono, const short *stereo, int n) {
    for (int i = 0; i < n / 2; i++)
        mono[i] = (stereo[2 * i] + stereo[2 * i + 1]) / 2;
}

LOOP int peak(const short *samples, int n) {
    int peak = 0;
    for (int i = 0; i < n; i++)
        peak = MAX(peak, abs(samples[i]));
    return peak;
}

LOOP int64_t energy(const short *samples, int n) {
    int64_t sum = 0;
    for (int i = 0; i < n; i++)
        sum += samples[i] * samples[i];
    return sum;
}

LOOP void brighten(byte *to, const byte *from, int n, int amount) {
    for (int i = 0; i < n; i++) {
        int level = from[i] + amount;
        to[i] = level > 255 ? 255 : level < 0 ? 0 : level;
    }
}

LOOP void blend(byte *to, const byte *over, const byte *under, int n, byte alpha) {
    for (int i = 0; i < n; i++)
        to[i] = (over[i] * alpha + under[i] * (255 - alpha)) / 255;
}

LOOP void threshold(byte *to, const byte *from, int n, byte level) {
    for (int i = 0; i < n; i++)
        to[i] = from[i] > level ? 255 : 0;
}

LOOP void grey(byte *to, const byte *rgb, int n) {
    for (int i = 0; i < n / 3; i++)
        to[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

LOOP void tint(rgba *pixels, int n, byte red) {
    for (rgba *p = pixels; p < pixels + n; p++)
        *p = (rgba){(p->r + red) >> 1, 255 - p->g, p->b + 3, p->a};
}

LOOP int difference(const byte *a, const byte *b, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += abs(a[i] - b[i]);
    return sum;
}

LOOP void blur(byte *to, const byte *from, int width, int height) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++)
            to[y * width + x] = (from[(y - 1) * width + x] + from[y * width + x - 1] + 4 * from[y * width + x] +
                from[y * width + x + 1] + from[(y + 1) * width + x]) / 8;
}

LOOP void edges(byte *to, const byte *from, int width, int height) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            int i = y * width + x;
            to[i] = MIN(255, abs(from[i + 1] - from[i - 1]) + abs(from[i + width] - from[i - width]));
        }
}

LOOP void multiply(double *c, const double *a, const double *b, int n) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++) {
            double factor = a[i * n + k];
            for (int j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
}

LOOP void relax(int n, float to[n][n], float from[n][n]) {
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            to[y][x] = 0.25f * (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
}

LOOP void shorten(int **distance, int n) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++) {
            int first = distance[i][k];
            for (int j = 0; j < n; j++)
                if (first + distance[k][j] < distance[i][j])
                    distance[i][j] = first + distance[k][j];
        }
}

LOOP uint32_t dot(const int *a, const int *b, int n) {
    uint32_t sum = 0;
    for (int i = 0; i < n; i++)
        sum += (uint32_t)a[i] * b[i];
    return sum;
}

LOOP int count_between(const int *values, int n, int low, int high) {
    int count = 0;
    for (int i = 0; i < n; i++)
        if (values[i] >= low && values[i] < high)
            count++;
    return count;
}

LOOP int spread(const int *values, int n) {
    int least = INT32_MAX, most = INT32_MIN;
    for (int i = 0; i < n; i++) {
        if (values[i] < least) least = values[i];
        if (values[i] > most) most = values[i];
    }
    return most - least;
}

LOOP void knapsack(int *best, int n, int weight, int worth) {
    for (int room = n - 1; room >= weight; room--)
        best[room] = MAX(best[room], best[room - weight] + worth);
}

LOOP void palette(int *to, const byte *from, int n, const int *colors) {
    for (int i = 0; i < n; i++)
        to[i] = colors[from[i]];
}

LOOP void scramble(uint32_t *to, int n, uint32_t seed) {
    for (int i = 0; i < n; i++) {
        uint32_t x = (i + seed) * 2654435761u;
        to[i] ^= x ^ x >> 15;
    }
}

static int next(void) {
    static uint32_t state = 1;
    return (state = state * 1664525 + 1013904223) >> 16;
}

static uint32_t hash(uint32_t hash, const void *items, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        hash = hash * 31 + ((const byte *)items)[i];
    return hash;
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// Arrays come from the heap, as they do in C#.
#define ARRAY(type, name, length, value) \
    type *name = malloc(length * sizeof *name); \
    for (int i = 0; i < length; i++) name[i] = value
#define RUN(name, rounds, round) \
    if (strcmp(argv[1], name) == 0) \
        for (int r = 0; r < rounds; r++) round

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    ARRAY(byte, bytes, N, next());
    ARRAY(byte, under, N, next());
    ARRAY(byte, pixels, N, 0);
    ARRAY(short, samples, N, next());
    ARRAY(short, shorts, N, 0);
    ARRAY(float, wave, N, (short)next() / 32768.0f);
    ARRAY(float, floats, N, 0);
    ARRAY(int, values, N, next());
    ARRAY(int, weights, N, next());
    ARRAY(int, ints, N, 0);
    ARRAY(double, matrix, N, next() / 65536.0);
    ARRAY(double, doubles, N, 0);
    int *distance[SIDE];
    for (int y = 0; y < SIDE; y++) {
        ARRAY(int, row, SIDE, next());
        distance[y] = row;
    }
    ARRAY(uint32_t, words, N, 0);
    ARRAY(float, grid, N, wave[i]);
    ARRAY(float, relaxed, N, 0);
    uint32_t sum = 0;

    double start = microseconds();
    RUN("mix", 60000, mix(floats, wave, N, 0.25f));
    RUN("gain", 40000, gain(shorts, samples, N, 200 + r % 200));
    RUN("quantize", 30000, quantize(shorts, wave, N, 1.25f));
    RUN("fade", 40000, fade(floats, samples, N, 1.0f / N));
    RUN("filter", 40000, filter(floats, wave, N, 0.25f, 0.5f, 0.125f));
    RUN("downmix", 60000, downmix(shorts, samples, N));
    RUN("peak", 60000, sum += peak(samples, N));
    RUN("energy", 60000, sum += energy(samples, N));
    RUN("brighten", 40000, brighten(pixels, bytes, N, r % 100 - 50));
    RUN("blend", 30000, blend(pixels, bytes, under, N, r));
    RUN("threshold", 150000, threshold(pixels, bytes, N, r));
    RUN("grey", 80000, grey(pixels, bytes, N));
    RUN("tint", 100000, tint((rgba *)bytes, N / 4, r));
    RUN("difference", 160000, sum += difference(bytes, under, N));
    RUN("blur", 20000, blur(pixels, bytes, SIDE, SIDE));
    RUN("edges", 15000, edges(pixels, bytes, SIDE, SIDE));
    RUN("multiply", 400, multiply(doubles, matrix, matrix, SIDE));
    RUN("relax", 20000, relax(SIDE, (void *)relaxed, (void *)grid));
    RUN("shorten", 300, shorten(distance, SIDE));
    RUN("dot", 60000, sum += dot(values, weights, N));
    RUN("count", 30000, sum += count_between(values, N, r % 1000, 40000));
    RUN("spread", 60000, sum += spread(values, N));
    RUN("knapsack", 40000, knapsack(ints, N, 100 + weights[r % N] % 1000, values[r % N] % 1000));
    RUN("palette", 60000, palette(ints, bytes, N, values));
    RUN("scramble", 50000, scramble(words, N, r));
    double elapsed = microseconds() - start;

    sum = hash(hash(hash(hash(sum, bytes, N), pixels, N), shorts, 2 * N), floats, 4 * N);
    sum = hash(hash(hash(hash(sum, ints, 4 * N), doubles, 8 * N), words, 4 * N), distance[SIDE - 1], 4 * SIDE);
    printf("%u %.0f\n", hash(sum, relaxed, 4 * N), elapsed);
    return 0;
}
