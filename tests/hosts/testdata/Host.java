/** Uses OpenCL from the JVM, which relies on SIGSEGV for null checks and stack overflows. */
public class Host {
    static native int compute();

    static native int fault();

    static int length(String text) {
        try {
            return text.length();
        } catch (NullPointerException e) {
            return -1;
        }
    }

    static int recurse() {
        return recurse() + 1;
    }

    static void work() {
        int sum = compute() + fault();
        for (int i = 0; i < 200000; i++) {
            sum += length(i % 50000 == 49999 ? null : "");
        }
        try {
            recurse();
        } catch (StackOverflowError e) {
            sum += 10;
        }
        System.gc();
        if (sum + compute() != 9) {
            System.exit(1);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.load(arguments[0]);
        Thread other = new Thread(Host::work);
        other.start();
        work();
        other.join();
    }
}
