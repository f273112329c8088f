import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.impl.XCASDeserializer;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.resource.metadata.TypeSystemDescription;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/**
 * Loads CAS files strictly and prints what UIMA sees.
 *
 * <p>Each input line is "xmi" or "xcas", a CAS file and the descriptors to merge, with tabs. Each
 * output line is a JSON list of [view, type, covered text], or a JSON string with the error.
 */
public class Dump {
  public static void main(String[] arguments) throws IOException {
    Map<List<String>, CAS> byTypes = new HashMap<>();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      List<String> fields = Arrays.asList(line.split("\t"));
      try (InputStream file = Files.newInputStream(Paths.get(fields.get(1)))) {
        List<String> types = fields.subList(2, fields.size());
        if (!byTypes.containsKey(types)) byTypes.put(types, newCas(types));
        CAS cas = byTypes.get(types);
        cas.reset();
        if (fields.get(0).equals("xcas")) XCASDeserializer.deserialize(file, cas, false);
        else XmiCasDeserializer.deserialize(file, cas, false);
        System.out.println(annotations(cas));
      } catch (Exception error) {
        System.out.println(quote(error.toString()));
      }
    }
  }

  static CAS newCas(List<String> files) throws Exception {
    List<TypeSystemDescription> parts = new ArrayList<>();
    for (String file : files) {
      parts.add(
          UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(new File(file))));
    }
    return CasCreationUtils.createCas(CasCreationUtils.mergeTypeSystems(parts), null, null);
  }

  static List<List<String>> annotations(CAS cas) {
    List<List<String>> found = new ArrayList<>();
    for (Iterator<CAS> views = cas.getViewIterator(); views.hasNext(); ) {
      CAS view = views.next();
      String text = view.getDocumentText();
      for (AnnotationFS each : view.getAnnotationIndex()) {
        boolean within = text != null && each.getBegin() >= 0 && each.getEnd() <= text.length();
        String covered = within ? quote(each.getCoveredText()) : "null";
        found.add(Arrays.asList(quote(view.getViewName()), quote(each.getType().getName()), covered));
      }
    }
    return found;
  }

  static String quote(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char unit : text.toCharArray()) {
      boolean plain = unit >= ' ' && unit < 127 && unit != '"' && unit != '\\';
      json.append(plain ? String.valueOf(unit) : String.format("\\u%04x", (int) unit));
    }
    return json.append('"').toString();
  }
}
