import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.util.Arrays;
import javax.swing.JTextField;

/**
 * Runs one procedure of BSI's AIS 31 program without its window, and prints the log in UTF-8.
 *
 * <p>Usage: randlab-ais31 FILE t0|t1-t5|p2 WIDTH. FILE holds packed bits, top bit first. BSI's
 * classes are in the default package, so this one is too.
 */
public final class RandlabAis31 extends Evaluator {
    /** T4 logs a line for each bit of a long run, and T5 one for each shift that ties. */
    private static final String[] FLOODS = {"Long Run aufgetreten", "Shift:"};
    private static final int LINES_KEPT_OF_A_FLOOD = 8;

    private static PrintStream out;
    private static long floodLines;

    /** Never called: Evaluator's constructor opens a window. */
    private RandlabAis31() throws Throwable {}

    /** This hides Evaluator's main, so like that one it may not declare an exception. */
    public static void main(String[] args) {
        int procedure = args.length == 3 ? Arrays.asList("t0", "t1-t5", "p2").indexOf(args[1]) : -1;
        if (procedure < 0) {
            System.err.println("usage: randlab-ais31 FILE t0|t1-t5|p2 WIDTH");
            System.exit(2);
        }
        int exitCode = 0;
        try {
            runProcedure(args[0], procedure, args[2]);
        } catch (Throwable crash) {
            crash.printStackTrace();
            System.err.println(crash);
            exitCode = 1;
        }
        endFlood();
        // Swing may have started threads that would keep the process alive.
        System.exit(exitCode != 0 || out.checkError() ? 1 : 0);
    }

    private static void runProcedure(String file, int procedure, String width) throws Exception {
        out = new PrintStream(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true, "UTF-8");

        Evaluator evaluator = withoutConstructor();
        Evaluator.testart = (byte) procedure;
        Evaluator.byteformat = false;
        Evaluator.geschwaetzig = true;
        Evaluator.normalertest = true;
        evaluator.dateieingabe = new JTextField(file);
        evaluator.bitbreiteeingabe = new JTextField(width);
        // Left at 0, T1 to T5 start one bit late.
        evaluator.letzteselement = -1;
        evaluator.logbuffer = new BufferedWriter(new StringWriter());
        new Tester(evaluator).run();
    }

    private static Evaluator withoutConstructor() throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return (Evaluator) unsafe.getMethod("allocateInstance", Class.class)
                .invoke(instance.get(null), RandlabAis31.class);
    }

    @Override
    public void kommentar(String message, boolean important, int level) {
        if (!isFlood(message.trim())) {
            endFlood();
        } else if (++floodLines > LINES_KEPT_OF_A_FLOOD) {
            return;
        }
        StringBuilder line = new StringBuilder();
        for (int step = 0; step < level; step++) {
            line.append("  ");
        }
        out.println(line.append(message));
    }

    private static boolean isFlood(String message) {
        for (String start : FLOODS) {
            if (message.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    private static void endFlood() {
        if (floodLines > LINES_KEPT_OF_A_FLOOD) {
            out.println("[" + (floodLines - LINES_KEPT_OF_A_FLOOD) + " more such lines left out]");
        }
        floodLines = 0;
    }

    @Override
    public void setzefortschritt(int progress) {}

    @Override
    public void elementeAnpassen(int state) {}
}
