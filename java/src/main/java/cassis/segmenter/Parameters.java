package cassis.segmenter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.uima.UimaContext;

/**
 * Reads parameters by their text. A piper file gives a value whatever type it looks like: one
 * segment id may come as an Integer, and two as an array.
 */
final class Parameters {
  private final UimaContext context;

  Parameters(UimaContext context) {
    this.context = context;
  }

  List<String> list(String name) {
    Object value = context.getConfigParameterValue(name);
    Collection<?> given =
        value instanceof Object[] ? Arrays.asList((Object[]) value) : Arrays.asList(value);
    List<String> texts = new ArrayList<>();
    for (Object each : given) {
      if (each != null && !each.toString().isEmpty()) {
        texts.add(each.toString());
      }
    }
    return texts;
  }

  String text(String name, String fallback) {
    List<String> texts = list(name);
    return texts.isEmpty() ? fallback : String.join(",", texts);
  }

  /** {@code allowed} is a regular expression, and {@code meaning} says it in words. */
  String matching(String name, String fallback, String allowed, String meaning) {
    String text = text(name, fallback);
    if (text != null && !text.matches(allowed)) {
      throw new IllegalArgumentException(name + " must be " + meaning);
    }
    return text;
  }
}
