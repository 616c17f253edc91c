// An interpreter of formulas, as genetic programming has. A row of the range runs one formula on every case.
enum { VARIABLE, CONSTANT, ADD, SUBTRACT, MULTIPLY, LESSER, SQUASH, END };

typedef struct {
    uchar op, operand;
} Instruction;

__kernel void stack_machine(__global const Instruction *formulas, int longest, __global const float *variables, int cases,
                            __global float *values)
{
    const int c = get_global_id(0), formula = get_global_id(1);
    float stack[16];
    int top = -1;
    for (__global const Instruction *next = formulas + formula * longest; next->op != END; next++) {
        switch (next->op) {
        case VARIABLE: stack[++top] = variables[next->operand % 8 * cases + c]; break;
        case CONSTANT: stack[++top] = next->operand / 256.0f; break;
        case ADD:      top--; stack[top] += stack[top + 1]; break;
        case SUBTRACT: top--; stack[top] -= stack[top + 1]; break;
        case MULTIPLY: top--; stack[top] *= stack[top + 1]; break;
        case LESSER:   top--; stack[top] = fmin(stack[top], stack[top + 1]); break;
        case SQUASH:   stack[top] /= 1.0f + fabs(stack[top]); break;
        }
    }
    values[formula * cases + c] = stack[top];
}
