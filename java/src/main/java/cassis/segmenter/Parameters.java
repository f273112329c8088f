package cassis.segmenter;

import java.util.Arrays;
import java.util.List;
import org.apache.uima.UimaContext;

/** Reads parameters, whose types UIMA has checked against their declarations. */
final class Parameters {
  private final UimaContext context;

  Parameters(UimaContext context) {
    this.context = context;
  }

  /** An empty string counts as not set. */
  <T> T get(String name, Class<T> kind, T fallback) {
    Object value = context.getConfigParameterValue(name);
    return value == null || "".equals(value) ? fallback : kind.cast(value);
  }

  String text(String name) {
    return get(name, String.class, null);
  }

  List<String> list(String name) {
    return Arrays.asList(get(name, String[].class, new String[0]));
  }

  int atLeast(int least, String name, int fallback) {
    int value = get(name, Integer.class, fallback);
    if (value < least) {
      throw new IllegalArgumentException(name + " must be " + least + " or more");
    }
    return value;
  }
}
