/** Faults LIBRARY racy|fixed: a virtual machine handles its own SIGSEGV while a read is pending. */
public class Faults {
    static native void start();
    static native void use();
    static native void finish();

    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        start();
        int nulls = 0, overflows = 0;
        for (int[] array : new int[200][]) {
            try {
                array[0]++;
            } catch (NullPointerException expected) {
                nulls++;
            }
        }
        try {
            descend(0);
        } catch (StackOverflowError expected) {
            overflows++;
        }
        System.gc();
        if (arguments[1].equals("racy"))
            use();
        finish();
        use();
        System.out.println(nulls + " null pointers, " + overflows + " overflow");
    }
}
