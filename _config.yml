# Jupyter Book's settings. Use `replication build`, which runs the notebooks and then renders them.
title: What is synthetic census data good for?
author: the project's contributors
copyright: "2027"
only_build_toc_files: false
exclude_patterns: [sources]

execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less Thebe, which points at an outside host.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinxcontrib.bibtex
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    html_title: What is synthetic census data good for?
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_copy_source: false
    html_show_copyright: false
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      home_page_in_toc: true
    html_show_search_summary: false  # a page opened from file:// may not fetch the others
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    # A local MathJax without its menu makes no outside request.
    mathjax_path: tex-svg-full.js
    mathjax3_config:
      options: {enableMenu: false}
