#include "kernel/lower/lanes.h"

#include "kernel/lower/values.h"

enum { MAX_USERS_FOLLOWED = 128 };

static unsigned lane_bit(LLVMValueRef index)
{
    return 1U << LLVMConstIntGetZExtValue(index) % MAX_LANES;
}

/* clang assigns to some lanes of a vector by loading it, changing them and storing it. If `store`
 * is such a one, this gives the lanes and the load. */
static unsigned match_assignment(LLVMValueRef store, LLVMValueRef *load)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    *load = NULL;
    if (!LLVMIsAInsertElementInst(value) && !LLVMIsAShuffleVectorInst(value))
        return EVERY_LANE;
    LLVMValueRef old = LLVMGetOperand(value, 0);
    if (!LLVMIsALoadInst(old) || LLVMGetOperand(old, 0) != LLVMGetOperand(store, 1) ||
        LLVMTypeOf(old) != LLVMTypeOf(value) || LLVMGetNextUse(LLVMGetFirstUse(old)))
        return EVERY_LANE;
    for (LLVMValueRef at = LLVMGetNextInstruction(old); at != store;
         at = LLVMGetNextInstruction(at))
        if (!at || LLVMIsAStoreInst(at) || LLVMIsACallInst(at))
            return EVERY_LANE;
    unsigned lanes = 0;
    if (LLVMIsAShuffleVectorInst(value)) {
        for (unsigned lane = 0; lane < type_lanes(LLVMTypeOf(value)); lane++)
            lanes |= (unsigned)(LLVMGetMaskValue(value, lane) != (int)lane) << lane;
    } else if (LLVMIsAConstantInt(LLVMGetOperand(value, 2))) {
        lanes = lane_bit(LLVMGetOperand(value, 2));
    } else {
        return EVERY_LANE;
    }
    *load = old;
    return lanes;
}

unsigned lanes_assigned_by(LLVMValueRef store)
{
    LLVMValueRef load;
    return match_assignment(store, &load);
}

/* Whether `user` only assigns to other lanes of the vector that `load` has read. */
static bool puts_back(LLVMValueRef user, LLVMValueRef load)
{
    LLVMUseRef use = LLVMGetFirstUse(user);
    LLVMValueRef reloaded = NULL;
    if (use && !LLVMGetNextUse(use) && LLVMIsAStoreInst(LLVMGetUser(use)))
        match_assignment(LLVMGetUser(use), &reloaded);
    return reloaded == load;
}

static bool works_lane_by_lane(LLVMValueRef user, uint32_t count)
{
    size_t size;
    bool is_fused = LLVMIsAIntrinsicInst(user) &&
                    starts_with(LLVMGetValueName2(LLVMGetCalledValue(user), &size), "llvm.fmuladd");
    return type_lanes(LLVMTypeOf(user)) == count &&
           (is_fused || LLVMIsABinaryOperator(user) || LLVMIsAUnaryOperator(user) ||
            LLVMIsACastInst(user) || LLVMIsACmpInst(user) || LLVMIsASelectInst(user) ||
            LLVMIsAPHINode(user));
}

static unsigned follow_uses(LLVMValueRef value, int *budget);

static unsigned lanes_taken_by(LLVMValueRef user, LLVMValueRef value, int *budget)
{
    uint32_t count = type_lanes(LLVMTypeOf(value));
    if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1)))
        return lane_bit(LLVMGetOperand(user, 1));
    if (puts_back(user, value))
        return 0;
    if (works_lane_by_lane(user, count))
        return follow_uses(user, budget);
    if (LLVMIsAInsertElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 2)))
        return follow_uses(user, budget) & ~lane_bit(LLVMGetOperand(user, 2));
    if (!LLVMIsAShuffleVectorInst(user))
        return EVERY_LANE;
    unsigned lanes = 0, wanted = follow_uses(user, budget);
    for (unsigned lane = 0; lane < type_lanes(LLVMTypeOf(user)); lane++) {
        int from = LLVMGetMaskValue(user, lane);
        if (wanted >> lane & 1 && from >= 0 &&
            LLVMGetOperand(user, (unsigned)from / count) == value)
            lanes |= 1U << (unsigned)from % count;
    }
    return lanes;
}

static unsigned follow_uses(LLVMValueRef value, int *budget)
{
    if (type_lanes(LLVMTypeOf(value)) == 1 || !LLVMGetFirstUse(value) || --*budget < 0)
        return EVERY_LANE;
    unsigned lanes = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        lanes |= lanes_taken_by(LLVMGetUser(use), value, budget);
    return lanes;
}

unsigned lanes_used_of(LLVMValueRef value)
{
    return follow_uses(value, &(int){MAX_USERS_FOLLOWED});
}
