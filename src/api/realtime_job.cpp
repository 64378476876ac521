#include "api/realtime_job.h"

#include <fmt/ranges.h>

namespace lightproof::internal {

RealtimeJob::RealtimeJob(Workspace& workspace, const RealtimePlan& plan, const ChosenMethod& method,
                         int overview_stride)
    : workspace_(&workspace), method_(&method) {
  workspace.explain_what_is_left_out(method.info->answers_for == LightKind::kDirect);
  for (const std::string& warning : plan.remarks.warnings) workspace.warn(warning);
  if (method.info->name == "megalights") switches_megalights_off_ = plan.remarks.switches_megalights_off;
  if (!switches_megalights_off_.empty())
    workspace.warn(fmt::format("MegaLights is switched off ({}), but is modelled here as if it were on",
                               switches_megalights_off_));
  Schedule schedule = plan.schedule;
  // A still scene is posed at time 0, but its frames too are numbered from there.
  schedule.end_time_s =
      schedule.shows_every_frame ? plan.setup.at_s.value_or(schedule.natural_end_s()) : workspace.time_s();
  const auto make = [&workspace, &method, ev100 = workspace.ev100()](std::span<const std::string> assignments) {
    Configuration settings = method.settings.with(assignments);
    // A coarse frame is blurred over the same part of the picture as the game's is.
    const SettingInfo& radius = settings.at("r.MegaLights.Spatial.KernelRadius");
    settings.set(radius, settings[radius] / workspace.viewport().stride);
    return method.info->make({workspace.on_device(), workspace.opaque_pass(), settings, ev100});
  };
  experiment_ = {&workspace.on_device(),
                 &workspace.opaque_pass(),
                 schedule,
                 make,
                 workspace.messenger().progress(),
                 method.info->answers_for,
                 workspace.ev100(),
                 workspace.messenger().cancelling_only(),
                 overview_stride};
}

void RealtimeJob::stamp(int frame, Image& image) const {
  image.header.insert({{"method", method_->info->name},
                       {"preset", method_->preset},
                       {"settings", fmt::to_string(fmt::join(method_->assignments(), " "))},
                       {"frames", std::to_string(frame + 1)},
                       {"fps", fmt::to_string(experiment_.schedule.frames_per_second)}});
  workspace_->stamp(image, experiment_.light == LightKind::kDirect ? "direct" : "indirect",
                    experiment_.schedule.time_of(frame));
}

void RealtimeJob::tell_how_it_went(const Simulation& simulation) {
  workspace_->messenger().tell(fmt::format("{}: {} x {} frames in {:.2f} s; {:.2f} rays a pixel", method_->info->title,
                                           experiment_.schedule.runs, experiment_.schedule.frames, simulation.seconds,
                                           simulation.costs.all_rays()));
  own_warnings_ = simulation.costs.warnings;
  for (const std::string& warning : own_warnings_) workspace_->messenger().warn(warning);
}

void RealtimeJob::describe(const std::string& job, Report& report) const {
  Workspace& workspace = *workspace_;
  std::vector<std::string> warnings = workspace.warnings();
  warnings.insert(warnings.end(), own_warnings_.begin(), own_warnings_.end());
  report.update(
      {{"subject", fmt::format("{} with {}, preset {}", name_of_shot(workspace), method_->label, method_->preset)},
       {"command", workspace.messenger().command_line(job)},
       {"method", method_->info->name},
       {"preset", method_->preset},
       {"frames", experiment_.schedule.frames},
       {"seed", workspace.seed()},
       {"ev100", workspace.ev100()},
       {"at", workspace.time_s()},
       {"camera", workspace.camera_name()},
       {"device", workspace.device().name()},
       {"scene_hash", workspace.scene_hash().at(workspace.time_s())},
       {"warnings", warnings},
       {"changed_settings", Report::object()}});
  if (const Viewport& view = workspace.viewport(); view.is_crop()) {
    report["crop"] = {{"corner", {view.windows[0].x, view.windows[0].y}}, {"of", {view.size.x, view.size.y}}};
  }
  if (const Viewport& view = workspace.viewport(); experiment_.overview_stride != 0) {
    report["size"] = {view.size.x, view.size.y};
    report["sample"] = {{"stride", experiment_.overview_stride}, {"window_size", view.window_size.x}};
    for (const Int2 corner : view.windows) report["sample"]["windows"].push_back({corner.x, corner.y});
  }
  const Scene& scene = workspace.scene();
  report["shown_size"] = {scene.size.x, scene.size.y};
  report["scene_size"] = {scene.own_size.x, scene.own_size.y};
  if (!switches_megalights_off_.empty()) report["megalights_off"] = switches_megalights_off_;
  const Configuration unchanged = preset_for(*method_->info, method_->preset);
  for (const SettingInfo* setting : settings_of(*method_->info)) {
    const double value = method_->settings[*setting];
    report["settings"][setting->name] = value;
    if (value != unchanged[*setting]) report["changed_settings"][setting->name] = value;
  }
}

Simulation RealtimeJob::run(const Inspector& inspector) {
  const std::unique_ptr<RealtimeMethod> method = experiment_.make_method({});
  const auto finish_image = [&](int frame, Simulation& so_far) {
    stamp(frame, so_far.image);
    if (inspector) inspector(*method, so_far.image);
  };
  Simulation simulation = simulate(*experiment_.scene, *experiment_.opaque_pass, *method, experiment_.schedule,
                                   {.after_image = finish_image, .progress = experiment_.progress});
  tell_how_it_went(simulation);
  return simulation;
}

std::string name_of_shot(const Workspace& workspace) {
  const Scene& scene = workspace.scene();
  return scene.cameras.size() > 1 ? fmt::format("{} from \"{}\"", scene.name, workspace.camera_name()) : scene.name;
}

Costs to_costs(const Simulation& simulation) {
  Costs costs{.frame_ms = simulation.frame_ms(),
              .rays_per_pixel = simulation.costs.all_rays(),
              .per_pixel = simulation.costs.per_pixel(),
              .per_frame = simulation.costs.per_frame(),
              .warnings = simulation.costs.warnings};
  for (const StageTime& time : simulation.stage_times) costs.stage_ms.emplace_back(time.stage, time.milliseconds);
  return costs;
}

}  // namespace lightproof::internal
