/* Matrix products by NVIDIA's cuBLASLt, version 13 or 12, which is opened at run time. */
#ifndef APP_MACHINE_CUBLAS_H
#define APP_MACHINE_CUBLAS_H

#include "measure/task.h"
#include "support/text.h"

/* The type of A and B. C is double for FP64, int32_t for INT8, and otherwise float. */
typedef enum cublas_input {
    CUBLAS_INPUT_FP64,
    CUBLAS_INPUT_FP32,
    CUBLAS_INPUT_TF32, /* stored as floats */
    CUBLAS_INPUT_BF16,
    CUBLAS_INPUT_FP16,
    CUBLAS_INPUT_E4M3,
    CUBLAS_INPUT_E5M2_E4M3, /* A in E5M2 and B in E4M3: cuBLAS has no product of two E5M2 */
    CUBLAS_INPUT_INT8
} cublas_input;

enum { CUBLAS_MULTIPLE = 16, CUBLAS_WORKSPACE_BYTES = 32 << 20 };

/* All three matrices are dense and stored by rows: A is m by k, C is m by n, and B is given as its
 * transpose, n by k. That is the one layout which every type takes. Each size is a multiple of
 * CUBLAS_MULTIPLE, and each address of 256. */
typedef struct cublas_shape {
    cublas_input input;
    int64_t m, n, k;
    /* FP8 only: leave the whole sum to the tensor cores, which is faster and less accurate than
     * moving it to FP32 at intervals. */
    bool fast_accumulation;
} cublas_shape;

typedef struct cublas_product cublas_product;

/* Plans a product on the task's GPU and stream, with the kernel that cuBLAS prefers and a workspace
 * from task_alloc. OUTCOME_UNAVAILABLE, with the reason, without cuBLAS or if it lacks that product
 * on this card. cublas_destroy is due either way, before the task ends. */
outcome cublas_plan(task *work, const cublas_shape *shape, cublas_product **product);

/* Queues C = alpha A B + beta C. For INT8, alpha and beta are 0 or 1. */
outcome cublas_multiply(const cublas_product *product, double alpha, const void *a,
                        const void *b_transposed, double beta, void *c);

/* Waits for the stream. Accepts NULL. */
void cublas_destroy(cublas_product *product);

/* OUTCOME_UNAVAILABLE, with the way to get it, if the library cannot be opened. */
outcome cublas_load(void);

/* "13.1.0", or "" without the library. */
phrase cublas_version(void);

#endif
