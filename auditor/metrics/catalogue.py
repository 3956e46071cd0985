"""Every metric that a rule can test. Nothing heavy is imported, so it loads at once."""

from typing import NamedTuple


class Metric(NamedTuple):
    meaning: str
    range: str


SHARE = "0 to 1"
COUNT = "0 or more"
SIGNED = "-1 to 1"

METRICS: dict[str, Metric] = {
    "table.rows": Metric("rows in the table", COUNT),
    "table.columns": Metric("columns in the table", COUNT),
    "table.columns_used": Metric("columns that the audit reads", COUNT),
    "table.lone_category": Metric("1 if one flag or category is all that is used", "0 or 1"),
    "table.rows_sampled": Metric("rows drawn for the audit", COUNT),
    "table.entities": Metric("independent rows among those drawn, one for each entity", COUNT),
    "contract.violations": Metric("checks of the schema that failed", COUNT),
    "quality.blank_share": Metric("share of blank cells in the used columns", SHARE),
    "quality.duplicate_share": Metric("share of rows that repeat another, keys aside", SHARE),
    "quality.constant_columns": Metric("columns with a single value", COUNT),
    "quality.derived_columns": Metric("columns that other columns determine", COUNT),
    "quality.unused_share": Metric("share of the offered columns that were left out", SHARE),
    "quality.placeholder_share": Metric("share of cells that hold a code such as -999", SHARE),
    "quality.outlier_share": Metric("share of rows with an extreme number", SHARE),
    "embedding.dimensions": Metric("components that keep 95% of the embedding's variance", COUNT),
    "graph.rows": Metric("rows that were embedded, linked and clustered", COUNT),
    "graph.cutoff": Metric("least similarity of two linked rows", SHARE),
    "graph.edges": Metric("links in the graph", COUNT),
    "graph.modularity": Metric("modularity of the best graph method", "-0.5 to 1"),
    "graph.noise_modularity": Metric("the same on one population of this shape", "-0.5 to 1"),
    "agreement.nmi": Metric("how well centroid and density methods agree (NMI)", SHARE),
    "agreement.fmi": Metric("how well centroid and density methods agree (FMI)", SHARE),
    "agreement.noise_nmi": Metric("their NMI on one population of this shape", SHARE),
    "agreement.noise_fmi": Metric("their FMI on one population of this shape", SHARE),
    "agreement.raw_nmi": Metric("median NMI between any two clusterers", SHARE),
    "agreement.raw_fmi": Metric("median FMI between any two clusterers", SHARE),
    "separation.p_value": Metric("bound on the chance of such a valley in one population", SHARE),
    "separation.depth": Metric("how much thinner the valley is than its thinner side", SHARE),
    "separation.rows_needed": Metric("independent rows that a clean gap needs to show", COUNT),
    "separation.small_groups": Metric("1 if only groups too small to count show", "0 or 1"),
    "tendency.hopkins": Metric("Hopkins statistic; 0.5 is uniform, higher is lumpier", SHARE),
    "tendency.dip": Metric("Hartigan's dip of the first principal component", "0 to 0.25"),
    "tendency.dip_p_value": Metric("p-value of that dip against a uniform spread", SHARE),
    "segments.count": Metric("recommended segments; 1 where no groups were found", "1 or more"),
    "segments.smallest_share": Metric("share of the rows in the smallest segment", SHARE),
    "segments.stability": Metric("lowest Jaccard stability of a segment under refits", SHARE),
    "segments.silhouette": Metric("mean silhouette of the segments; higher is better", SIGNED),
    "segments.calinski_harabasz": Metric("spread between over within; higher is better", COUNT),
    "segments.davies_bouldin": Metric("overlap of neighbouring segments; lower is better", COUNT),
    "segments.dunn": Metric("least gap over widest segment; higher is better", COUNT),
    "segments.at_limit": Metric("share of the rows in parts too small to split again", SHARE),
    "segments.single_column": Metric("1 if the groups vanish without one column", "0 or 1"),
    "segments.restate_column": Metric("1 if one column's levels give the segments", "0 or 1"),
    "slices.stability": Metric("how reproducibly one population can be sliced (Jaccard)", SHARE),
    "labels.ari": Metric("adjusted Rand index of the segments against the labels", SIGNED),
    "labels.nmi": Metric("NMI of the segments against the labels", SHARE),
    "labels.fmi": Metric("FMI of the segments against the labels", SHARE),
    "labels.separated_share": Metric("share of the known classes that a gap sets apart", SHARE),
    "baseline.verdict_changed": Metric("1 if the verdict differs, baseline rules aside", "0 or 1"),
    "baseline.depth_change": Metric("depth of the valley now minus its depth then", SIGNED),
    "baseline.segments_change": Metric("number of segments now minus the number then", "any"),
    "baseline.segments_lost": Metric(
        "segments of the baseline that have vanished or merged", COUNT
    ),
    "baseline.segments_new": Metric("groups that are unlike any segment of the baseline", COUNT),
    "baseline.profile_match": Metric("likeness of the worst-kept segment to its old self", SHARE),
    "baseline.share_shift": Metric("share of rows that changed segment; 0 if chance", SHARE),
    "baseline.unlike_share": Metric("share of the rows that are unlike any old segment", SHARE),
    "baseline.columns_moved": Metric("columns whose values have moved far", COUNT),
    "baseline.links_broken": Metric("pairs of columns that no longer go together", COUNT),
    "baseline.columns_added": Metric("columns used now that were not used then", COUNT),
    "baseline.columns_removed": Metric("columns used then that are not used now", COUNT),
}
