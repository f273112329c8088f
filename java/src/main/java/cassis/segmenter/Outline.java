package cassis.segmenter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Feature;
import org.apache.uima.cas.FeatureStructure;
import org.apache.uima.cas.Type;
import org.apache.uima.cas.TypeSystem;
import org.apache.uima.cas.text.AnnotationFS;

/** What the server's rules need to know of a CAS: texts, offsets, ids and the names of types. */
final class Outline {
  private final TypeSystem types;
  private final Map<String, CAS> views = new LinkedHashMap<>();
  private final Map<String, Map<String, List<AnnotationFS>>> annotations = new TreeMap<>();
  private final Set<String> usedTypes = new TreeSet<>();

  /** If views are {@code wanted} by name, the content of the others is left out. */
  Outline(CAS cas, Collection<String> wanted) {
    types = cas.getTypeSystem();
    for (Iterator<CAS> all = cas.getViewIterator(); all.hasNext(); ) {
      CAS view = all.next();
      views.put(view.getViewName(), view);
      Iterator<FeatureStructure> indexed =
          view.getIndexRepository().getAllIndexedFS(types.getTopType());
      indexed.forEachRemaining(each -> usedTypes.add(each.getType().getName()));
      if (wanted.isEmpty() || wanted.contains(view.getViewName())) {
        annotations.put(view.getViewName(), byType(view));
      }
    }
  }

  private static Map<String, List<AnnotationFS>> byType(CAS view) {
    Map<String, List<AnnotationFS>> groups = new TreeMap<>();
    for (AnnotationFS each : view.getAnnotationIndex()) {
      groups.computeIfAbsent(each.getType().getName(), name -> new ArrayList<>()).add(each);
    }
    return groups;
  }

  CAS view(String name) {
    return views.get(name);
  }

  AnnotationFS annotation(String view, String type, int index) {
    return annotations.get(view).get(type).get(index);
  }

  /** The request. {@code sentenceType} may be null. */
  Map<String, Object> toJson(String sentenceType) {
    List<Object> described = new ArrayList<>();
    views.forEach((name, view) -> described.add(describe(name, view)));
    Set<String> packages = new TreeSet<>();
    for (Iterator<Type> all = types.getTypeIterator(); all.hasNext(); ) {
      String name = all.next().getName();
      packages.add(name.substring(0, name.lastIndexOf('.') + 1));
    }
    Map<String, String> supertypes = new TreeMap<>();
    usedTypes.forEach(name -> addLineage(name, supertypes));
    if (sentenceType != null) {
      addLineage(sentenceType, supertypes);
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("views", described);
    json.put("used_types", usedTypes);
    json.put("packages", packages);
    json.put("supertypes", supertypes);
    return json;
  }

  private void addLineage(String name, Map<String, String> supertypes) {
    Type type = types.getType(name);
    Type parent = type == null ? null : types.getParent(type);
    if (parent != null && supertypes.put(name, parent.getName()) == null) {
      addLineage(parent.getName(), supertypes);
    }
  }

  private Map<String, Object> describe(String name, CAS view) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("name", name);
    if (annotations.containsKey(name)) {
      List<Object> groups = new ArrayList<>();
      annotations.get(name).values().forEach(group -> groups.add(describe(group)));
      json.put("text", view.getDocumentText());
      json.put("is_uri", view.getDocumentText() == null && view.getSofaDataURI() != null);
      json.put("annotations", groups);
    }
    return json;
  }

  private static Map<String, Object> describe(List<AnnotationFS> group) {
    Type type = group.get(0).getType();
    Feature id = type.getFeatureByBaseName("id");
    List<Object> spans = new ArrayList<>();
    List<String> ids = new ArrayList<>();
    for (AnnotationFS each : group) {
      spans.add(Arrays.asList(each.getBegin(), each.getEnd()));
      if (id != null && id.getRange().isPrimitive()) {
        ids.add(each.getFeatureValueAsString(id));
      }
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("type", type.getName());
    json.put("spans", spans);
    json.put("ids", ids);
    return json;
  }
}
