// The library that the programs in this folder call.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <unistd.h>

// Numbers. The wide results of the narrow functions leave rubbish in the register.

int add(int a, int b) { return a + b; }
int64_t dirty(void) { return 0x1234567887654300 | 0xFE; }
int64_t dirty_false(void) { return 0x1234567800000000; }
int64_t same(int64_t word) { return word; }

#define MANY_PARAMS int8_t a, uint8_t b, int16_t c, uint16_t d, int e, int64_t f, float g, double h, int i, \
	float j, double k, double l, double m, double n, double o, float p, int8_t q, double r
double many(MANY_PARAMS) {
	return a + 2. * b + 3. * c + 4. * d + 5. * e + 6. * f + 7. * g + 8 * h + 9. * i +
		10. * j + 11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16. * p + 17. * q + 18 * r;
}
double call_many(double (*back)(MANY_PARAMS)) { return back(-1, 200, -3, 60000, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -17, 18); }

double sum(int count, ...) {
	va_list args;
	va_start(args, count);
	double total = 0;
	while (count--) total += va_arg(args, double);
	va_end(args);
	return total;
}

// Structs of every class. Each changes in registers, after the registers have run out, and through a callback.

#define STRUCT(name, fields, change) \
	typedef struct fields name; \
	name change_##name(name s) { change; return s; } \
	name late_##name(int a, int b, int c, int d, int e, double f, double g, double h, double i, double j, double k, double l, \
			name s, int last, double lastFloat) { \
		if (a + b + c + d + e + f + g + h + i + j + k + l != 78 || last != 13 || lastFloat != 14) abort(); \
		return change_##name(s); \
	} \
	name call_##name(name (*back)(int, int, int, int, int, name, int), name s) { return change_##name(back(1, 2, 3, 4, 5, s, 6)); }

STRUCT(Bytes, { uint8_t a; uint8_t b; uint8_t c; }, s.a++; s.c += s.b)
STRUCT(Ints, { int a; int b; int c; }, s.a++; s.c += s.b)
STRUCT(Floats, { float a; float b; float c; }, s.a++; s.c += s.b)
STRUCT(Shared, { int a; float b; float c; }, s.a++; s.c += s.b)
STRUCT(FloatFirst, { double a; int16_t b; int c; }, s.a++; s.c += s.b)
STRUCT(Nested, { struct { float x; float y; } a; int64_t b; }, s.a.y++; s.b += s.a.x)
STRUCT(Fixed, { float a[3]; }, s.a[0]++; s.a[2] += s.a[1])
STRUCT(Overlaid, { union { double a; int64_t b; }; }, s.b++)
STRUCT(Packed, __attribute__((packed)) { uint8_t a; int b; }, s.a++; s.b *= 2)
STRUCT(Large, { int64_t a; double b; uint8_t c; }, s.a++; s.c += s.b)
STRUCT(Flagged, { int on; char letter; float value; }, s.on = !s.on * 7; s.letter++; s.value *= 2)

void double_wide(__int128 *n) { *n *= 2; }

// Text. What goes back to the caller comes from malloc.

char *shout(const char *text) {
	char *loud = NULL;
	if (text && asprintf(&loud, "%s!", text) < 0) abort();
	return loud;
}
void replace_text(char **text) {
	char *loud = shout(*text ? *text : "nothing");
	free(*text);
	*text = loud;
}
int wide_length(const char16_t *text) {
	int n = 0;
	while (text && text[n]) n++;
	return text ? n : -1;
}
int prefixed_length(const uint32_t *text) { return text[-1]; }
void append(char *text) { strcat(text, "+é"); }
void append_wide(char16_t *text) { memcpy(text + wide_length(text), u"+ж", 6); }

// Arrays and structures.

void square(int *numbers, int count) {
	while (count--) numbers[count] *= numbers[count];
}
void make_squares(int **numbers, int *count) {
	*numbers = malloc((*count = 4) * sizeof(int));
	for (int i = 0; i < *count; i++) (*numbers)[i] = i * i;
}
void replace_texts(char **texts, int count) {
	while (count--) replace_text(texts + count);
}

typedef struct { char *name; int active; int16_t scores[2]; char tag[4]; } Person;
void rename_all(Person *people, int count) {
	for (Person *p = people; p < people + count; p++) {
		replace_text(&p->name);
		p->active = !p->active, p->scores[1] += p->scores[0], p->tag[0] = 'X';
	}
}
Person *new_person(void) {
	Person *p = malloc(sizeof *p);
	*p = (Person){strdup("made"), 1, {1, 2}, "new"};
	return p;
}
int name_length(Person p) { return strlen(p.name) + p.scores[1]; }

void set_word(int64_t *at, int64_t word) { *at = word; }
int64_t first_word(int64_t *at) { return *at; }
int divide(int a, int b, int *result) { return b ? *result = a / b, 0 : (int)0x80070057; }
int fail_with(int error) { errno = error; return -1; }
int read_errno(void) { return errno; }

// Callbacks.

int apply(int (*back)(int), int n) { return back(n) + 1; }
int apply_text(char *(*back)(const char *, char **, char *, int)) {
	char *changed = strdup("old"), buffer[32] = "in", *result = back("naïve", &changed, buffer, 5);
	int right = !strcmp(result, "NAÏVE") && !strcmp(changed, "old and new") && !strcmp(buffer, "in and out");
	free(result), free(changed);
	return right;
}
int apply_array(void (*back)(int *, int, Person *)) {
	int numbers[] = {1, 2, 3};
	Person *p = new_person();
	back(numbers, 3, p);
	return numbers[2] + strlen(p->name);
}
void *adder(void) { return add; }

typedef struct { int (*back)(int); int total; } Work;
static void *work(void *arg) {
	Work *w = arg;
	for (int i = 0; i < 20; i++) w->total += w->back(i);
	return NULL;
}
int on_threads(int (*back)(int), int count) {
	pthread_t threads[count];
	Work works[count];
	int total = 0;
	for (int i = 0; i < count; i++) works[i] = (Work){back, 0}, pthread_create(threads + i, NULL, work, works + i);
	for (int i = 0; i < count; i++) pthread_join(threads[i], NULL), total += works[i].total;
	return total;
}

// Waiting, and state that belongs to a thread.

static sem_t entered, released;
__attribute__((constructor)) static void start(void) { sem_init(&entered, 0, 0), sem_init(&released, 0, 0); }
static void await(sem_t *s) { while (sem_wait(s)) {} }
void block(int *result) { sem_post(&entered), await(&released), *result = 42; }
void await_blocked(void) { await(&entered); }
void unblock(void) { sem_post(&released); }

static __thread int calls;
int count_calls(void) { return ++calls; }

static void farewell(void) { printf("atexit ran\n"); }
static int prints_at_exit;
__attribute__((destructor)) static void destroy(void) { if (prints_at_exit) printf("the destructor ran\n"); }
void print_at_exit(void) { printf("buffered by C\n"), atexit(farewell), prints_at_exit = 1; }

// Crashes.

int read_null(void) { return *(volatile int *)8; }
int overflow(int depth) {
	volatile char frame[1000] = {depth};
	return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}
static void *crash(void *arg) { return (void *)(intptr_t)read_null(); }
void crash_elsewhere(void) {
	pthread_t thread;
	pthread_create(&thread, NULL, crash, NULL), pthread_join(thread, NULL);
}
