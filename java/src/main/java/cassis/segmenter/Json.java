package cassis.segmenter;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The JSON that the server speaks: maps, lists, strings, integers, booleans and null. A library
 * would be a dependency that can clash with a pipeline's.
 */
final class Json {
  private final String source;
  private int at;

  private Json(String source) {
    this.source = source;
  }

  /** Pure ASCII, so that every UTF-16 unit arrives as it is, lone surrogates included. */
  static String write(Object value) {
    StringBuilder out = new StringBuilder();
    write(value, out);
    return out.toString();
  }

  private static void write(Object value, StringBuilder out) {
    String separator = "";
    if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        write(entry.getKey(), out.append(separator));
        write(entry.getValue(), out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else if (value instanceof Collection) {
      out.append('[');
      for (Object item : (Collection<?>) value) {
        write(item, out.append(separator));
        separator = ",";
      }
      out.append(']');
    } else if (value instanceof String) {
      quote((String) value, out);
    } else {
      out.append(value);
    }
  }

  private static void quote(String text, StringBuilder out) {
    out.append('"');
    for (int index = 0; index < text.length(); index++) {
      char unit = text.charAt(index);
      if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\') {
        out.append(unit);
      } else {
        out.append("\\u").append(Integer.toHexString(0x10000 | unit), 1, 5);
      }
    }
    out.append('"');
  }

  /** Reads one whole object. The exception quotes nothing of the source. */
  static Map<?, ?> readObject(String source) throws IOException {
    Json reader = new Json(source.trim());
    try {
      reader.expect("{");
      Map<?, ?> object = reader.object();
      if (reader.at == reader.source.length()) {
        return object;
      }
    } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
      // Reported below, without its message.
    }
    throw new IOException("the reply is cut short, or is not from cassis-segment");
  }

  private Object value() {
    if (take("{")) {
      return object();
    } else if (take("[")) {
      return list();
    } else if (take("\"")) {
      return string();
    } else if (take("true")) {
      return true;
    } else if (take("false")) {
      return false;
    } else if (take("null")) {
      return null;
    }
    int begin = at;
    while (source.charAt(at) == '-' || Character.isDigit(source.charAt(at))) {
      at++;
    }
    return Integer.valueOf(source.substring(begin, at));
  }

  private Map<String, Object> object() {
    Map<String, Object> object = new LinkedHashMap<>();
    while (!take("}")) {
      if (!object.isEmpty()) {
        expect(",");
      }
      expect("\"");
      String key = string();
      expect(":");
      object.put(key, value());
    }
    return object;
  }

  private List<Object> list() {
    List<Object> list = new ArrayList<>();
    while (!take("]")) {
      if (!list.isEmpty()) {
        expect(",");
      }
      list.add(value());
    }
    return list;
  }

  private String string() {
    StringBuilder text = new StringBuilder();
    for (char unit = source.charAt(at++); unit != '"'; unit = source.charAt(at++)) {
      text.append(unit == '\\' ? escaped() : unit);
    }
    return text.toString();
  }

  private char escaped() {
    char kind = source.charAt(at++);
    if (kind != 'u') {
      return "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(kind));
    }
    at += 4;
    return (char) Integer.parseInt(source.substring(at - 4, at), 16);
  }

  private boolean take(String expected) {
    while (Character.isWhitespace(source.charAt(at))) {
      at++;
    }
    boolean found = source.startsWith(expected, at);
    at += found ? expected.length() : 0;
    return found;
  }

  private void expect(String expected) {
    if (!take(expected)) {
      throw new IllegalArgumentException();
    }
  }
}
