/* The ways to multiply two matrices: a format, perhaps scaled or split into parts. */
#ifndef APP_WORKLOADS_PRECISION_FORMS_H
#define APP_WORKLOADS_PRECISION_FORMS_H

#include "machine/cublas.h"
#include "workloads/precision/encoding.h"

enum { SIDE_A, SIDE_B, SIDES };
enum { FORM_COUNT = 15, MAX_PARTS = 3, MAX_PRODUCTS = 6 };

typedef struct product_form {
    const char *name;
    encoding types[SIDES];
    cublas_input input;
    int32_t parts;
    bool scaled;
} product_form;

/* Roughly from the most accurate to the least. */
extern const product_form product_forms[FORM_COUNT];

/* One product of parts, which is added to the result `weight` times. */
typedef struct part_product {
    int32_t parts[SIDES];
    double weight;
} part_product;

/* Gives their number. The smallest come first, so that they are not lost in the sum. */
size_t form_products(const product_form *form, part_product products[MAX_PRODUCTS]);

/* The factor for a matrix with that largest magnitude; 1 unless the form is scaled. */
double form_scale(const product_form *form, int side, double largest);

/* Sets the reason why an older card cannot run the form, and gives OUTCOME_UNAVAILABLE. */
outcome form_lacking(const product_form *form);

static inline bool form_is(const product_form *form, encoding type) {
    return form->types[SIDE_A] == type;
}

static inline bool form_is_fp8(const product_form *form) {
    return form_is(form, FORMAT_E4M3) || form_is(form, FORMAT_E5M2);
}

#endif
