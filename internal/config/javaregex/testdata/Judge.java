import java.util.*;
import java.util.regex.*;

/** Prints, for each expression on standard input, which of the arguments it matches. All are in Base64. */
class Judge {
    static String text(String base64) throws Exception {
        return new String(Base64.getDecoder().decode(base64), "UTF-8");
    }

    public static void main(String[] names) throws Exception {
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            StringBuilder verdict = new StringBuilder();
            try {
                Pattern pattern = Pattern.compile(text(lines.nextLine()), Pattern.CASE_INSENSITIVE);
                for (String name : names) {
                    verdict.append(pattern.matcher(text(name)).matches() ? 'x' : '.');
                }
            } catch (RuntimeException e) {
                verdict = new StringBuilder("refused");
            }
            System.out.println(verdict);
        }
    }
}
